import * as vscode from 'vscode';
import type { ImportChoices } from '../../../import/choices';
import { tableNameOf } from '../../../import/names';
import { directivesOf, optionsText } from '../../../sql/notebook-text';
import type { Services } from '../services/services';
import { directivePath, firstRowsQuery, folderOf, openNewNotebook, sqlCell } from './new-notebook';
import { textCellOf } from './serializer';

/** Gives the notebook, or a new one, a cell that imports the file and shows its rows, and runs that cell. */
export async function addImport(
  services: Services,
  file: string,
  choices: ImportChoices,
  given?: vscode.NotebookDocument,
): Promise<void> {
  const folder = folderOf(services, given?.uri);
  const root = services.workspaces.forFile(folder).root;
  const { imports } = directivesOf(given?.getCells().map(textCellOf) ?? []);
  const taken = new Set(imports.map(({ path, table }) => (table ?? tableNameOf(path)).toLowerCase()));
  let table = tableNameOf(file);
  for (let count = 2; taken.has(table.toLowerCase()); count++) table = `${tableNameOf(file)}_${count}`;
  const text = `-- import: ${directivePath(file, folder, root)} as ${table}${optionsText(choices)}\n${firstRowsQuery(table)}`;

  const editor = await (given ? vscode.window.showNotebookDocument(given) : openNewNotebook([text]));
  const { uri, cellCount } = editor.notebook;
  const index = given ? cellCount : 0;
  if (given) {
    const edit = new vscode.WorkspaceEdit();
    edit.set(uri, [vscode.NotebookEdit.insertCells(index, [sqlCell(text)])]);
    await vscode.workspace.applyEdit(edit);
  }
  editor.revealRange(new vscode.NotebookRange(index, index + 1));
  const ranges = [{ start: index, end: index + 1 }];
  await vscode.commands.executeCommand('notebook.cell.execute', { ranges, document: uri });
}
