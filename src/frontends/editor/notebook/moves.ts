// When a notebook is moved or saved under a new name, its relative paths are rewritten to name the same files.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { isInside } from '../../../base/paths';
import { realPathOf, uriOf } from '../services/documents';
import type { Services } from '../services/services';
import { withPaths } from './directive-lines';
import { directivePath, folderOf } from './new-notebook';

const RESTORE_MS = 5000;

export type Renames = vscode.FileRenameEvent['files'];

/** Where a file is after the renames, of which one may be of a folder above it. */
export function renamed(file: string, renames: Renames): string {
  const rename = renames.find(({ oldUri }) => isInside(file, oldUri.fsPath));
  return rename ? path.join(rename.newUri.fsPath, path.relative(rename.oldUri.fsPath, file)) : file;
}

/** Adds the edits after which the notebook's paths, written for `from`, name the same files from `to`. */
export function keepPaths(
  services: Services,
  edit: vscode.WorkspaceEdit,
  notebook: vscode.NotebookDocument,
  { from, to, renames = [] }: { from: vscode.Uri; to: vscode.Uri; renames?: Renames },
): void {
  const [oldFolder, newFolder] = [folderOf(services, from), folderOf(services, to)];
  const root = vscode.workspace.getWorkspaceFolder(to)?.uri.fsPath;
  function follow(written: string): string {
    const before = path.resolve(oldFolder, written);
    // A path that named nothing was written for the new place.
    if (path.isAbsolute(written) || !fs.existsSync(before)) return written;
    const file = renamed(uriOf(before).fsPath, renames);
    return path.resolve(newFolder, written) === file ? written : directivePath(file, newFolder, root);
  }
  for (const { kind, document } of notebook.getCells()) {
    const text = document.getText();
    const changed = kind === vscode.NotebookCellKind.Code ? withPaths(text, follow) : text;
    if (changed !== text) edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), changed);
  }
}

async function notebooksAt(uri: vscode.Uri): Promise<vscode.Uri[]> {
  if (!fs.statSync(realPathOf(uri), { throwIfNoEntry: false })?.isDirectory())
    return uri.path.endsWith('.sqlnb') ? [uri] : [];
  return vscode.workspace.findFiles(new vscode.RelativePattern(uri, '**/*.sqlnb'), '**/node_modules/**');
}

/** The edits for the notebooks that are about to move into another folder. Adds those with no unsaved text to `clean`. */
export async function editsForRenames(
  services: Services,
  renames: Renames,
  clean: vscode.Uri[],
): Promise<vscode.WorkspaceEdit> {
  const edit = new vscode.WorkspaceEdit();
  for (const { oldUri, newUri } of renames) {
    if (oldUri.scheme !== 'file' || path.dirname(oldUri.path) === path.dirname(newUri.path)) continue;
    for (const from of await notebooksAt(oldUri)) {
      const to = vscode.Uri.file(renamed(from.fsPath, renames));
      const notebook = await vscode.workspace.openNotebookDocument(from);
      const edited = edit.size;
      keepPaths(services, edit, notebook, { from, to, renames });
      if (edit.size === edited || notebook.isDirty) continue;
      clean.push(to);
      // The editor takes edits to the new name only for a notebook that has a tab.
      await vscode.window.showNotebookDocument(notebook, { preserveFocus: true, preview: false });
    }
  }
  return edit;
}

/** Saves the new paths where they are a notebook's only change, as the editor does after a refactoring. */
export async function saveMoved(clean: vscode.Uri[]): Promise<void> {
  // The editor brings the edits to the new name after it reports the move, and never if the user declined them.
  const deadline = Date.now() + RESTORE_MS;
  for (const uri of clean.filter(({ fsPath }) => fs.existsSync(fsPath))) {
    const notebook = await vscode.workspace.openNotebookDocument(uri);
    while (!notebook.isDirty && Date.now() < deadline) await delay(50);
    if (notebook.isDirty) await notebook.save();
  }
}
