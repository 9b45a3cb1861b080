import * as vscode from 'vscode';
import type { Message } from '../../../protocol/rpc';
import type { Services } from '../services/services';
import { hasTab } from '../services/tabs';
import { renamed, type Renames } from './moves';
import { OpenNotebook } from './open-notebook';

/** How long the editor may take to show a notebook under its new name. */
const MOVE_MS = 10_000;

/** What each notebook holds, by its URI. A rename closes its document, but must not end its connection. */
export class OpenNotebooks implements vscode.Disposable {
  private readonly byUri = new Map<string, OpenNotebook>();
  /** These outlive their documents, for as long as they have a tab. */
  private readonly moving = new WeakSet<OpenNotebook>();
  private readonly closeTablessLater: () => void;

  constructor(
    private readonly services: Services,
    private readonly post: (message: Message) => void,
  ) {
    const { workspace, window } = vscode;
    this.closeTablessLater = services.debounced(MOVE_MS, () => {
      for (const [key, { notebook }] of this.byUri)
        if (notebook.isClosed && !hasTab(vscode.Uri.parse(key), vscode.TabInputNotebook)) this.close(key);
    });
    services.on(workspace.onDidChangeNotebookDocument, ({ notebook }) =>
      this.byUri.get(keyOf(notebook))?.freeHiddenGrids(),
    );
    services.on(workspace.onDidCloseNotebookDocument, (notebook) => {
      const open = this.byUri.get(keyOf(notebook));
      if (open && !this.moving.has(open)) this.close(keyOf(notebook));
    });
    services.on(workspace.onWillRenameFiles, ({ files }) => {
      for (const { open } of this.movedBy(files)) this.markMoving(open);
    });
    services.on(workspace.onDidRenameFiles, ({ files }) => {
      for (const { from, to } of this.movedBy(files)) this.move(from, to);
    });
    services.on(window.tabGroups.onDidChangeTabs, ({ closed }) => closed.length && this.closeTablessLater());
  }

  get(notebook: vscode.NotebookDocument): OpenNotebook {
    if (notebook.isClosed) throw new vscode.CancellationError();
    const open = this.byUri.get(keyOf(notebook)) ?? new OpenNotebook(this.services, notebook, this.post);
    this.byUri.set(keyOf(notebook), open);
    if (open.notebook !== notebook) {
      this.moving.delete(open);
      open.continueIn(notebook);
    }
    return open;
  }

  move(from: vscode.Uri, to: vscode.Uri): void {
    const open = this.byUri.get(from.toString());
    this.byUri.delete(from.toString());
    this.close(to.toString());
    if (!open) return;
    this.byUri.set(to.toString(), open);
    this.markMoving(open);
  }

  dispose(): void {
    for (const key of [...this.byUri.keys()]) this.close(key);
  }

  private movedBy(renames: Renames): { open: OpenNotebook; from: vscode.Uri; to: vscode.Uri }[] {
    return [...this.byUri].flatMap(([key, open]) => {
      const from = vscode.Uri.parse(key);
      const file = renamed(from.fsPath, renames);
      return from.scheme === 'file' && file !== from.fsPath ? { open, from, to: vscode.Uri.file(file) } : [];
    });
  }

  private markMoving(open: OpenNotebook): void {
    this.moving.add(open);
    this.closeTablessLater();
  }

  private close(key: string): void {
    this.byUri.get(key)?.dispose();
    this.byUri.delete(key);
  }
}

function keyOf({ uri }: vscode.NotebookDocument): string {
  return uri.toString();
}
