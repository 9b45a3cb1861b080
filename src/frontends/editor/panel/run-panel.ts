import * as vscode from 'vscode';
import { fieldsOf } from '../../../base/json';
import type { Intent, ToPanel } from '../../../protocol/panel';
import { handlerIn, Peer, type Message } from '../../../protocol/rpc';
import type { InteractiveRuns } from '../run/interactive-runs';
import { realPathOf } from '../services/documents';
import type { Services } from '../services/services';
import type { ScriptRef } from '../services/workspaces';
import { loadPage } from './page';
import { requestHandlers } from './requests';
import type { ResultDocuments } from './result-documents';
import { ToolSession } from './tool-session';

export interface PanelParts {
  services: Services;
  runner: InteractiveRuns;
  documents: ResultDocuments;
}

/** Joins one tool's session to a webview, and to the editor's events, until its tab closes. */
export class RunPanel {
  readonly session: ToolSession;
  private isClosed = false;

  constructor(
    { services, runner, documents }: PanelParts,
    readonly view: vscode.WebviewPanel,
    ref: ScriptRef,
  ) {
    const { errors, workspaces, context } = services;
    const session = (this.session = new ToolSession(services, runner, ref, (patch) => {
      if (patch.script && !this.isClosed) view.title = titleOf(patch.script.name);
      this.post({ patch });
    }));
    const show = (thrown: unknown) => void errors.show(thrown, { subject: session.ref.script.name });
    const refocus = () => !this.isClosed && view.active && view.reveal();
    const handlers = requestHandlers(services, session, documents, refocus);
    const answer = async (method: string, request: never) => handlerIn(handlers, method)?.(request);
    const handlerFor = (method: string) => (request: never) => answer(method, request).catch(show);
    const page = new Peer((reply) => this.post(reply), handlerFor);
    const refresh = () => void session.refresh().catch((thrown) => errors.record(thrown));

    const owned = vscode.Disposable.from(
      session,
      view.webview.onDidReceiveMessage((message) => page.receive(fieldsOf(message))),
      view.onDidChangeViewState(() => view.active && refresh()),
      workspaces.onDidChangeScripts(refresh),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => session.saved(realPathOf(uri)).catch(show)),
    );
    view.onDidDispose(() => {
      this.isClosed = true;
      owned.dispose();
    });
    view.title = titleOf(ref.script.name);
    view.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media', 'icon.png');
    loadPage(view.webview, context.extensionUri);
    refresh();
  }

  /** Brings the panel to the front, and leaves the focus where it is. */
  reveal(): void {
    if (!this.view.visible) this.view.reveal(undefined, true);
  }

  /** Moves the focus into the form, where Enter then does `intent`. */
  focus(intent: Intent): void {
    this.view.reveal();
    this.session.update({ focus: { intent, revision: this.session.state.focus.revision + 1 } });
  }

  private post(message: ToPanel | Message): void {
    if (!this.isClosed) void this.view.webview.postMessage(message);
  }
}

function titleOf(name: string): string {
  return vscode.l10n.t('Run {0}', name);
}
