// A notebook that is saved under a new name, or moved, goes on with the same files.
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { isInside } from '../../protocol/paths';
import { realPathOf, uriOf } from '../services/documents';
import type { Services } from '../services/services';
import { withPaths } from './directive-lines';
import { directivePath, folderOf } from './new-notebook';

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

/** The edits for the notebooks that are about to move into another folder. */
export async function editsForRenames(services: Services, renames: Renames): Promise<vscode.WorkspaceEdit> {
  const edit = new vscode.WorkspaceEdit();
  for (const { oldUri, newUri } of renames) {
    if (oldUri.scheme !== 'file' || path.dirname(oldUri.path) === path.dirname(newUri.path)) continue;
    for (const from of await notebooksAt(oldUri)) {
      const to = vscode.Uri.file(renamed(from.fsPath, renames));
      keepPaths(services, edit, await vscode.workspace.openNotebookDocument(from), { from, to, renames });
    }
  }
  return edit;
}
