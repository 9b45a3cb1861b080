import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import * as vscode from 'vscode';
import { scriptId, type ScriptKey } from '../../../model/script';
import { ToolcribError } from '../../../base/errors';
import { realPathToBe, spelledThrough } from '../../../base/real-path';
import type { Workspace } from '../../../workspace';

/** Time for a formatter that runs at each save. */
const OTHER_SAVE_MS = 10_000;
const POLL_MS = 25;

/** The documents that may hold a script. */
export const SCRIPT_DOCUMENTS = ['javascript', 'typescript', 'javascriptreact', 'typescriptreact'].map(
  (language) => ({ language, scheme: 'file' }),
);

/** The core knows a file by its real path; the editor, by the path it was opened at. */
export function realPathOf(uri: vscode.Uri): string {
  // A document that was never saved has a name, and no path.
  return path.isAbsolute(uri.fsPath) ? realPathToBe(uri.fsPath) : uri.fsPath;
}

/** A real path as the editor spells it, which differs where a folder was opened through a link. */
export function uriOf(file: string): vscode.Uri {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
  return vscode.Uri.file(spelledThrough(folders, file));
}

function dirtyDocuments(): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file');
}

export function dirtyDocumentOf(file: string): vscode.TextDocument | undefined {
  return dirtyDocuments().find(({ uri }) => realPathOf(uri) === file);
}

/** What runs is the text on disk, so it must be the text on screen. */
export async function saveIfDirty(file: string): Promise<void> {
  const document = dirtyDocumentOf(file);
  if (!document || (await document.save())) return;
  // The editor also refuses while it prepares another save of the file, such as the one that Run Tests starts.
  for (let waited = 0; document.isDirty && waited < OTHER_SAVE_MS; waited += POLL_MS) await pause(POLL_MS);
  if (!document.isDirty) return;
  throw new ToolcribError('INVALID_SCRIPT', vscode.l10n.t('{0} has changes that could not be saved.', file), {
    hint: vscode.l10n.t('Save it, then run it again.'),
  });
}

/** Saves a script and every file that it imports, at any depth. Other files stay unsaved. */
export async function saveWithImports(workspace: Workspace, script: ScriptKey): Promise<void> {
  await saveIfDirty(script.file);
  const saved = new Set([script.file]);
  // A file's new text may import what its old text did not, so the imports are read again after each save.
  while (dirtyDocuments().length > 0) {
    const { importedFiles } = await import('../../../modules/imported-files');
    // Where they cannot be read, running the script says why.
    const imported = await importedFiles(workspace, scriptId(script)).catch(() => []);
    const next = imported.find((file) => !saved.has(file) && dirtyDocumentOf(file));
    if (!next) return;
    saved.add(next);
    await saveIfDirty(next);
  }
}
