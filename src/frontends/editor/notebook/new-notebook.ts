import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { isInside } from '../../../base/paths';
import type { Services } from '../services/services';
import { CELL_LANGUAGE, NOTEBOOK_TYPE } from './ids';
import { writtenName } from './sql-words';

/** Where a notebook's relative paths start. One that is not saved yet counts as lying in the first folder. */
export function folderOf({ workspaces }: Services, uri?: vscode.Uri): string {
  if (uri?.scheme === 'file') return path.dirname(uri.fsPath);
  return workspaces.all()[0]?.root ?? os.tmpdir();
}

/** A path as a `database` or `import` line has it: relative where the file is near, and the same on any system. */
export function directivePath(file: string, folder: string, root = folder): string {
  if (!isInside(file, root)) return file;
  const relative = path.relative(folder, file).split(path.sep).join('/');
  return relative.startsWith('../') ? relative : `./${relative}`;
}

export function sqlCell(text: string): vscode.NotebookCellData {
  return new vscode.NotebookCellData(vscode.NotebookCellKind.Code, text, CELL_LANGUAGE);
}

/** Opens an untitled notebook with a cell for each text, and selects the last. */
export async function openNewNotebook(texts: string[]): Promise<vscode.NotebookEditor> {
  const data = new vscode.NotebookData(texts.map(sqlCell));
  const notebook = await vscode.workspace.openNotebookDocument(NOTEBOOK_TYPE, data);
  const selections = [new vscode.NotebookRange(texts.length - 1, texts.length)];
  return vscode.window.showNotebookDocument(notebook, { selections });
}

export function firstRowsQuery(table: string): string {
  return `select * from ${writtenName(table)} limit 100;`;
}

export async function openQueryNotebook(services: Services, database: string, table?: string): Promise<void> {
  const directive = `-- database: ${directivePath(database, folderOf(services))}`;
  await openNewNotebook([directive, table === undefined ? '' : firstRowsQuery(table)]);
}
