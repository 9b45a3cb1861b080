import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { ToolcribError } from '../../protocol/errors';
import { isInside } from '../../protocol/paths';

/** The core knows a file by its real path; the editor, by the path it was opened at. */
export function realPathOf(uri: vscode.Uri): string {
  try {
    return fs.realpathSync(uri.fsPath);
  } catch {
    return uri.fsPath; // It was deleted, or never saved.
  }
}

/** A real path as the editor spells it, which differs where a folder was opened through a link. */
export function uriOf(file: string): vscode.Uri {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const root = realPathOf(uri);
    if (isInside(file, root)) return vscode.Uri.file(path.join(uri.fsPath, path.relative(root, file)));
  }
  return vscode.Uri.file(file);
}

export function dirtyDocumentOf(file: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file' && realPathOf(uri) === file,
  );
}

/** What runs is the text on disk, so it must be the text on screen. */
export async function saveIfDirty(file: string): Promise<void> {
  const document = dirtyDocumentOf(file);
  if (!document || (await document.save())) return;
  throw new ToolcribError('INVALID_SCRIPT', vscode.l10n.t('{0} has changes that could not be saved.', file), {
    hint: vscode.l10n.t('Save it, then run it again.'),
  });
}
