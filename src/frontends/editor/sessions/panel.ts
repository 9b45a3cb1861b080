import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import { fieldsOf } from '../../../base/json';
import { failure, type Outcome } from '../../../model/outcome';
import { secretsIn } from '../../../model/secrets';
import type { PanelMethods, PanelState, ToPanel } from '../../../protocol/panel';
import { handlerIn, Peer, type Message, type UntrustedHandlers } from '../../../protocol/rpc';
import type { ToolInfo } from '../../../sessions/backend';
import { LiveCall } from '../panel/live-call';
import { loadPage } from '../panel/page';
import { notify } from '../services/notify';
import type { Context } from './context';
import type { ShownSandbox, ShownSession } from './nodes';
import { pickFile } from './pickers';
import { openValue, shownRun } from './shown-run';
import { initialState } from '../panel/initial-state';

export type PanelParts = Omit<Context, 'panels'>;

/** What a tab needs to come back after a reload. */
export interface SavedPanel {
  /** The id of the `ShownSession`. */
  session: string;
  sessionName: string;
  sandbox: string;
  sandboxType: string;
  tool: ToolInfo;
  params?: unknown;
}

/** The run panel's page, for one tool of one sandbox. */
export class SessionPanel {
  private state: PanelState;
  private live: LiveCall | undefined;
  private lastValue: unknown;
  private isClosed = false;

  constructor(
    private readonly parts: PanelParts,
    readonly view: vscode.WebviewPanel,
    public saved: SavedPanel,
  ) {
    const { errors, workspaces, context } = parts.services;
    this.state = {
      ...initialState(),
      ...this.header(),
      input: { params: saved.params ?? {}, dryRun: false, revision: 0 },
    };
    const handlers = this.handlers();
    const answer = async (method: string, request: never) => handlerIn(handlers, method)?.(request);
    const page = new Peer(
      (reply) => this.post(reply),
      (method) => (request: never) => answer(method, request).catch((thrown) => void errors.show(thrown)),
    );
    // Where the session cannot be asked, the form stays as it is, and a run says why.
    const refresh = () => void this.readTool().catch(() => undefined);
    const owned = vscode.Disposable.from(
      view.webview.onDidReceiveMessage((message) => page.receive(fieldsOf(message))),
      view.onDidChangeViewState(() => view.active && refresh()),
      workspaces.onDidChangeScripts(refresh),
    );
    view.onDidDispose(() => {
      this.isClosed = true;
      this.cancel();
      owned.dispose();
    });
    view.title = vscode.l10n.t('{0} in {1}', saved.tool.name, saved.sessionName);
    view.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media', 'icon.png');
    loadPage(view.webview, context.extensionUri);
  }

  /** Brings the tab to the front, and moves the keyboard into the form. */
  focus(): void {
    this.view.reveal();
    this.update({ focus: { intent: 'run', revision: this.state.focus.revision + 1 } });
  }

  /** Replaces what the form shows. */
  load(params: unknown): void {
    this.edit(params);
    this.update({ input: { ...this.state.input, revision: this.state.input.revision + 1 } });
  }

  /** Runs the input as it stands, in place of any call under way. */
  async run(): Promise<Outcome | undefined> {
    if (!this.parts.services.trust.check()) return undefined;
    this.cancel();
    this.live?.dispose();
    const { params } = this.state.input;
    const live = (this.live = new LiveCall((state) => this.update({ live: state })));
    const [startedAt, began] = [Date.now(), performance.now()];
    let session: ShownSession | undefined;
    const outcome = await this.find()
      .then((found) => {
        ({ session } = found);
        return found.sandbox.callTool(this.saved.tool.name, params, live.observer);
      })
      .catch((thrown: unknown) => failure(thrown, began));
    live.dispose();
    this.parts.model.refresh();
    if (outcome.notice) void notify('info', `${this.saved.sessionName}: ${outcome.notice}`);
    if (this.live !== live) return outcome;
    this.lastValue = outcome.value;
    const run = { id: randomUUID(), startedAt, params, dryRun: false, outcome, logs: live.logs };
    this.update({ live: null, shown: shownRun(run, session) });
    return outcome;
  }

  cancel(): void {
    this.live?.cancel();
  }

  private handlers(): Partial<UntrustedHandlers<PanelMethods>> {
    return {
      ready: () => this.update(this.state),
      edit: ({ params }) => this.edit(params ?? {}),
      start: () => this.run(),
      cancel: () => this.cancel(),
      pickPath: async () =>
        pickFile((await this.find()).session).finally(() => this.isClosed || this.view.reveal()),
      openResult: () => openValue(this.parts.results, this.saved.tool.name, this.lastValue),
    };
  }

  private edit(params: unknown): void {
    // The editor writes a tab's state to disk.
    const hasSecret = secretsIn(params, this.saved.tool.inputSchema).length > 0;
    this.saved = { ...this.saved, params: hasSecret ? undefined : params };
    this.state.input = { ...this.state.input, params };
    this.update({ session: this.header().session });
  }

  /** Looks each time: the session may have passed to another window since the last call. */
  private async find(): Promise<{ session: ShownSession; sandbox: ShownSandbox }> {
    for (const session of await this.parts.model.sessions()) {
      const sandbox = session.sandboxes.find(({ id }) => id === this.saved.sandbox);
      if (sandbox) return { session, sandbox };
    }
    throw new ToolcribError(
      'NOT_FOUND',
      vscode.l10n.t('The session is gone, or its service does not answer.'),
      {
        hint: vscode.l10n.t('Look for it in the Sessions view.'),
      },
    );
  }

  private async readTool(): Promise<void> {
    const tools = await this.parts.model.toolsOf((await this.find()).sandbox);
    const tool = tools.find(({ name }) => name === this.saved.tool.name) ?? this.saved.tool;
    this.saved = { ...this.saved, tool };
    this.update(this.header());
  }

  private header(): Pick<PanelState, 'script' | 'session'> {
    const { saved } = this;
    const { name, description, inputSchema: schema } = saved.tool;
    return {
      script: { file: '', name, description, schema },
      session: { place: `${saved.sessionName} · ${saved.sandboxType}`, saved },
    };
  }

  private update(patch: Partial<PanelState>): void {
    this.state = { ...this.state, ...patch };
    this.post({ patch });
  }

  private post(message: ToPanel | Message): void {
    if (!this.isClosed) void this.view.webview.postMessage(message);
  }
}
