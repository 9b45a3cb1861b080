import * as vscode from 'vscode';
import type { Services } from '../services/services';
import { NOTEBOOK_TYPE } from './ids';

/**
 * The editor has no event for Save As, which is also the first save of an untitled notebook. It reads the active
 * notebook's bytes into a second notebook, saves that one, and only then shows it.
 */
export class SaveAs {
  private copied: vscode.NotebookDocument | undefined;

  constructor(services: Services) {
    services.on(vscode.window.onDidChangeActiveNotebookEditor, () => (this.copied = undefined));
  }

  /** Whether a Save As may have begun. */
  async noteRead(bytes: Uint8Array): Promise<boolean> {
    const active = vscode.window.activeNotebookEditor?.notebook;
    if (active?.notebookType !== NOTEBOOK_TYPE) return false;
    const { bytesOf } = await import('./serializer');
    if (Buffer.compare(bytes, await bytesOf(active)) !== 0) return false;
    this.copied = active;
    return true;
  }

  /** The notebook that is being saved as `target`, if this is no ordinary save. */
  sourceOf(target: vscode.NotebookDocument): vscode.NotebookDocument | undefined {
    const { copied } = this;
    this.copied = undefined;
    const isActive = copied === vscode.window.activeNotebookEditor?.notebook;
    return isActive && copied !== target ? copied : undefined;
  }
}
