import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { otherProgram } from '../../sql/other-program';
import { addFolder, removeFolders } from '../support/host';
import { until } from '../support/until';
import { databaseBytes, notebookOf } from './fixtures';

describe('notebooks on a file that another program has open', () => {
  let root;
  before(async () => void (root = await addFolder({ 'app.db': await databaseBytes('create table t (a)') })));
  after(() => removeFolders(root));

  async function runInNewNotebook(name, sql) {
    fs.writeFileSync(path.join(root, name), notebookOf('-- database: app.db', sql));
    const notebook = await vscode.workspace.openNotebookDocument(vscode.Uri.file(path.join(root, name)));
    await vscode.window.showNotebookDocument(notebook);
    const ranges = [{ start: 1, end: 2 }];
    await vscode.commands.executeCommand('notebook.cell.execute', { document: notebook.uri, ranges });
    await until('the cell to end', () => notebook.cellAt(1).executionSummary?.timing);
    return notebook.cellAt(1).executionSummary.success;
  }

  it("save beside it where the editor's Node has SQLite's locks, and lose nothing", async () => {
    const hasLocks = !!process.getBuiltinModule('node:sqlite')?.backup;
    const program = await otherProgram(path.join(root, 'app.db'));
    try {
      await program.run('pragma journal_mode = wal; insert into t values (1)');
      assert.equal(await runInNewNotebook('one.sqlnb', 'insert into t values (2)'), hasLocks);
      await program.run('insert into t values (3)');
      assert.equal(await runInNewNotebook('two.sqlnb', 'insert into t values (4)'), hasLocks);
      assert.equal(
        await program.run('insert into t values (5); select group_concat(a) from t; pragma integrity_check'),
        `${hasLocks ? '1,2,3,4,5' : '1,3,5'}\nok`,
      );
    } finally {
      await program.close();
    }
  });
});
