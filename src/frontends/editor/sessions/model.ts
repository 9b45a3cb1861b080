import * as vscode from 'vscode';
import { messageOf, ToolcribError } from '../../../base/errors';
import type { ToolInfo } from '../../../sessions/backend';
import type { Entry } from '../../../sessions/files/files';
import { TokenRefused } from '../../../sessions/remote/transport';
import type { Services } from '../services/services';
import { DrawnRows } from './drawn-rows';
import { LocalSessions } from './local-sessions';
import { isRemote, type SessionNode, type ShownSandbox, type ShownSession } from './nodes';
import { REMOTE_SETTING, RemoteSessions } from './remote-sessions';

const MOST_ENTRIES = 1000;

const foldersFirst = (a: Entry, b: Entry) =>
  Number(b.kind === 'folder') - Number(a.kind === 'folder') || a.name.localeCompare(b.name);

/** What the Sessions view shows, from this window, the user's other processes and the remote service. */
export class SessionsModel {
  readonly local: LocalSessions;
  readonly remote: RemoteSessions;
  /** What costs a call into a sandbox is kept until the next refresh. */
  private readonly cache = new Map<string, Promise<unknown>>();
  readonly rows: DrawnRows;

  constructor(
    private readonly services: Services,
    redraw: (row?: SessionNode) => void,
  ) {
    this.rows = new DrawnRows((parent) => this.childrenOf(parent), redraw);
    this.local = services.own(new LocalSessions(services));
    this.remote = new RemoteSessions(services.context);
    services.on(services.workspaces.onDidChange, () => this.local.followFolders());
    services.on(services.workspaces.onDidChangeScripts, () => this.refresh());
    services.on(vscode.workspace.onDidGrantWorkspaceTrust, () => this.refresh());
    services.on(vscode.workspace.onDidChangeConfiguration, (event) => {
      if (event.affectsConfiguration(REMOTE_SETTING)) this.refresh();
    });
  }

  async sessions(): Promise<ShownSession[]> {
    return (await this.childrenOf()).flatMap(({ session }) => session ?? []);
  }

  async toolsOf(sandbox: ShownSandbox): Promise<ToolInfo[]> {
    // Listing runs a script whose metadata is computed.
    this.services.trust.assert();
    return this.cached(sandbox.id, () => sandbox.listTools());
  }

  /** Clears the cache, then redraws what has changed. */
  refresh(): void {
    this.cache.clear();
    this.remote.forget();
    this.rows.update().catch((thrown: unknown) => this.services.errors.record(thrown));
  }

  private async childrenOf(parent?: SessionNode): Promise<SessionNode[]> {
    if (!parent) {
      const lists = [this.local.list(), this.remote.list()].map(async (listing) =>
        (await listing).map((session): SessionNode => ({ type: 'session', session })),
      );
      return (await Promise.all(lists.map(orNote))).flat();
    }
    if (parent.type === 'session') {
      const { session } = parent;
      const sandboxes = session.sandboxes.map((sandbox): SessionNode => ({
        type: 'sandbox',
        session,
        sandbox,
      }));
      return [...sandboxes, { type: 'entry', session, path: [], entry: { kind: 'folder', size: 0 } }];
    }
    if (parent.type === 'sandbox')
      return orNote(
        this.toolsOf(parent.sandbox).then((tools) =>
          tools.map((tool) => ({ ...parent, type: 'sandboxTool', tool })),
        ),
      );
    return parent.type === 'entry' ? orNote(this.entriesIn(parent.session, parent.path)) : [];
  }

  private async entriesIn(session: ShownSession, path: string[]): Promise<SessionNode[]> {
    const list = () => session.files.list(path);
    const entries = await (isRemote(session) ? this.cached([session.id, ...path].join('/'), list) : list());
    const shown = entries.sort(foldersFirst).slice(0, MOST_ENTRIES);
    const nodes = shown.map((entry): SessionNode => ({
      type: 'entry',
      session,
      path: [...path, entry.name],
      entry,
    }));
    const rest = entries.length - shown.length;
    return rest > 0
      ? [...nodes, { type: 'note', text: vscode.l10n.t('{0} more are not shown', rest) }]
      : nodes;
  }

  private cached<T>(key: string, load: () => Promise<T>): Promise<T> {
    if (!this.cache.has(key)) this.cache.set(key, load());
    return this.cache.get(key) as Promise<T>;
  }
}

function orNote(nodes: Promise<SessionNode[]>): Promise<SessionNode[]> {
  return nodes.catch((thrown: unknown) => {
    if (thrown instanceof TokenRefused) {
      const text = vscode.l10n.t("Enter the remote service's token…");
      return [{ type: 'note', text, command: 'toolcrib.setRemoteToken' }];
    }
    const timedOut = thrown instanceof ToolcribError && thrown.code === 'CANCELLED';
    return [
      { type: 'note', text: timedOut ? vscode.l10n.t('The service does not answer.') : messageOf(thrown) },
    ];
  });
}
