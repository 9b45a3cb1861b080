import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { GRID_MIME } from '../../../src/protocol/grid';
import { addFolder, extension, removeFolders, treeLines, typeInto } from '../support/host';
import { eventually, until } from '../support/until';
import { databaseBytes, notebookOf, SHOUT_UDF, TASKS } from './fixtures';

const UNTIDY =
  '-- database:  ./none.db\n\n--%%   [markdown]\n--# Größe\n-- %%\nselect 1;  \n\n\n-- %%\nselect 2';
const SAVED_AS = {
  'crlf.sqlnb': Buffer.from(`\uFEFF${UNTIDY.replaceAll('\n', '\r\n')}`),
  'mixed.sqlnb': Buffer.from(UNTIDY.replace('select 1;', 'select\r\n\r1\n;')),
  'utf16.sqlnb': Buffer.from(`\uFEFF${UNTIDY}`, 'utf16le'),
  'latin.sqlnb': Buffer.from(UNTIDY, 'latin1'),
  'empty.sqlnb': Buffer.alloc(0),
};

const SCALE_UDF = `import { factor } from './factor';
export const meta = { type: 'udf', funcName: 'scale', udf: { name: 'scale' } };
export const scale = (n: number) => n * factor;`;

describe('a SQL notebook', () => {
  let root;
  let count = 0;
  before(async () => {
    root = await addFolder({
      ...SAVED_AS,
      'shout.ts': SHOUT_UDF,
      '数据 files/work.db': await databaseBytes(TASKS),
      '数据 files/rates.csv': 'code,rate\nEUR,1.1\n',
      'scale.ts': SCALE_UDF,
      'factor.ts': 'export const factor = 2;',
      'Thumbs.db': 'Not every .db is SQLite.',
    });
  });
  after(() => removeFolders(root));

  async function show(name) {
    const notebook = await vscode.workspace.openNotebookDocument(vscode.Uri.file(path.join(root, name)));
    await vscode.window.showNotebookDocument(notebook);
    return notebook;
  }

  function create(...cells) {
    const name = `数据 files/${++count}.sqlnb`;
    fs.writeFileSync(path.join(root, name), notebookOf(...cells));
    return show(name);
  }

  /** A grid as its first rows, an error as its text. */
  function outputsOf(cell) {
    return cell.outputs.map(({ items: [{ mime, data }] }) => {
      const text = Buffer.from(data).toString();
      if (mime === 'text/plain') return text;
      const { columns, rows, name, message } = JSON.parse(text);
      return mime === GRID_MIME ? [columns, ...rows] : `${name}: ${message}`;
    });
  }

  const command = (id, { uri }, start, end = start + 1) =>
    vscode.commands.executeCommand(id, { document: uri, ranges: [{ start, end }] });

  async function run(notebook, start, end?) {
    const cell = notebook.cellAt(start);
    const before = cell.executionSummary?.executionOrder;
    await command('notebook.cell.execute', notebook, start, end);
    await until(
      'the cell to end',
      () => cell.executionSummary?.executionOrder !== before && cell.executionSummary.timing,
    );
    return outputsOf(cell);
  }

  async function replaceText({ document }, text) {
    const edit = new vscode.WorkspaceEdit();
    edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
    await vscode.workspace.applyEdit(edit);
  }

  for (const [name, bytes] of Object.entries(SAVED_AS)) {
    it(`is saved as the bytes that it was opened from: ${name}`, async () => {
      const notebook = await show(name);
      const file = path.join(root, name);
      const { mtimeMs } = fs.statSync(file);
      await vscode.commands.executeCommand('workbench.action.files.save');
      await until('the file to be written', () => fs.statSync(file).mtimeMs !== mtimeMs);
      assert.deepEqual(fs.readFileSync(file), bytes);
      if (bytes.length > 0) assert.equal(notebook.cellAt(1).document.getText(), '# Größe');
    });
  }

  it('changes only the edited line, and stores no output', async () => {
    const notebook = await show('crlf.sqlnb');
    assert.deepEqual(await run(notebook, 3), [[['2'], [2]]]);
    assert.equal(notebook.isDirty, false);
    await replaceText(notebook.cellAt(3), 'select 3');
    await notebook.save();
    assert.equal(
      fs.readFileSync(notebook.uri.fsPath, 'utf8'),
      SAVED_AS['crlf.sqlnb'].toString().replace('select 2', 'select 3'),
    );
  });

  it('shows a result for each statement, marks the one that fails, and stops there', async () => {
    const notebook = await create(
      "create table t (a); insert into t values (1), (2);\nselect a from t where 0;\nselect shout('boom');\nselect 4;",
      'select count(*) n from t;',
    );
    const [lines, grid, error, ...rest] = await run(notebook, 0, 2);
    assert.match(
      lines,
      /^create table t \(a\);? → done\ninsert into t values \(1\), \(2\);? → 2 rows changed$/,
    );
    assert.deepEqual([grid, rest], [[['a']], []]);
    assert.match(error, /Too loud[^]*statement on line 3[^]*shout\.ts:7/);
    const { document } = notebook.cellAt(0);
    const [mark] = vscode.languages.getDiagnostics(document.uri);
    assert.match(document.getText(mark.range), /^select shout\('boom'\);?$/);
    assert.equal(mark.relatedInformation[0].location.range.start.line, 6);
    assert.deepEqual(outputsOf(notebook.cellAt(1)), []);
    assert.deepEqual(await run(notebook, 1), [[['n'], [2]]]);
    await replaceText(notebook.cellAt(0), 'select 1');
    await eventually(() => assert.deepEqual(vscode.languages.getDiagnostics(document.uri), []));
    await notebook.save();
  });

  it('sums up a great many statements, and tells of an open transaction', async () => {
    const notebook = await create(
      `begin; create table t (a);\n${'insert into t values (1);\n'.repeat(1000)}`,
    );
    assert.deepEqual(await run(notebook, 0), [
      '1,002 statements → 1,000 rows changed',
      'A transaction is open. Its changes are saved when you commit.',
    ]);
  });

  it('finds its database and its imports beside it, and names a database that is missing', async () => {
    const notebook = await create(
      '-- database: work.db\n-- import: ./rates.csv as r',
      'select count(*) n, rate from tasks, r;',
    );
    const [note, grid] = await run(notebook, 1);
    assert.match(note, /^Imported 1 row into r\./);
    assert.deepEqual(grid, [
      ['n', 'rate'],
      [5, 1.1],
    ]);
    await replaceText(notebook.cellAt(0), '-- database: wrok.db');
    assert.match((await run(notebook, 1)).at(-1), /no such table[^]*wrok\.db does not exist yet/);
    await notebook.save();
  });

  /** The first value of the cell's last result. */
  async function valueOf(notebook, index) {
    await vscode.window.showNotebookDocument(notebook, { preview: false });
    const last = (await run(notebook, index)).at(-1);
    assert.ok(Array.isArray(last), last);
    return last[1][0];
  }

  it('runs the unsaved text of a file that a UDF imports', async () => {
    const notebook = await create('select scale(5);');
    assert.equal(await valueOf(notebook, 0), 10);
    await typeInto(path.join(root, 'factor.ts'), 'export const factor = 3;');
    assert.equal(await valueOf(notebook, 0), 15);
  });

  it('reads an import again when its file has changed, on disk or in the editor', async () => {
    const file = path.join(root, 'live.csv');
    fs.writeFileSync(file, 'n\n1\n');
    const notebook = await create('-- import: ../live.csv', 'select n from live;');
    assert.equal(await valueOf(notebook, 1), 1);
    fs.writeFileSync(file, 'n\n2\n');
    assert.equal(await valueOf(notebook, 1), 2);
    await typeInto(file, 'n\n3\n');
    assert.equal(await valueOf(notebook, 1), 3);
  });

  it('follows an import line to another file, and runs other cells while that line is wrong', async () => {
    fs.writeFileSync(path.join(root, 'other.csv'), 'code\nCHF\n');
    const notebook = await create('-- import: ./rates.csv as r', 'select code from r;', 'select 7;');
    assert.equal(await valueOf(notebook, 1), 'EUR');
    await replaceText(notebook.cellAt(0), '-- import: ../ohter.csv as r');
    for (const index of [0, 1]) {
      assert.match((await run(notebook, index)).join(), /^[A-Z_]+: .*ohter\.csv/);
    }
    const [note, grid] = await run(notebook, 2);
    assert.match(note, /ohter\.csv/);
    assert.deepEqual(grid, [['7'], [7]]);
    await replaceText(notebook.cellAt(0), '-- import: ../other.csv as r');
    assert.equal(await valueOf(notebook, 1), 'CHF');
    await notebook.save();
  });

  it('can drop the table that is in the way of an import', async () => {
    const notebook = await create(
      "create table r as select 'own' code;",
      'drop table r;',
      'select code from r;',
    );
    await run(notebook, 0);
    await replaceText(notebook.cellAt(0), '-- import: ./rates.csv as r');
    assert.match((await run(notebook, 2)).join(), /^SQL_ERROR: .*already a table r/);
    await run(notebook, 1);
    assert.equal(await valueOf(notebook, 2), 'EUR');
    await notebook.save();
  });

  async function rename(from, to, shown = to) {
    const edit = new vscode.WorkspaceEdit();
    edit.renameFile(vscode.Uri.file(path.resolve(root, from)), vscode.Uri.file(path.join(root, to)));
    assert.ok(await vscode.workspace.applyEdit(edit));
    return show(shown);
  }

  it('keeps its tables and its files when it is renamed, or moved, alone or with its folder', async () => {
    let notebook = await create(
      '-- import: ./rates.csv as r\ncreate table kept as select 2 n;',
      'select n * rate from kept, r;',
    );
    await run(notebook, 0);
    const line = () => notebook.cellAt(0).document.lineAt(0).text;
    notebook = await rename(notebook.uri.fsPath, '数据 files/renamed.sqlnb');
    assert.deepEqual([await valueOf(notebook, 1), notebook.isDirty], [2.2, false]);
    notebook = await rename('数据 files/renamed.sqlnb', 'reports/moved.sqlnb');
    await eventually(() => assert.equal(line(), '-- import: ../数据 files/rates.csv as r'));
    assert.equal(await valueOf(notebook, 1), 2.2);
    await until('the new paths to be saved', () => !notebook.isDirty);
    notebook = await rename('reports', 'old/reports', 'old/reports/moved.sqlnb');
    await eventually(() => assert.equal(line(), '-- import: ../../数据 files/rates.csv as r'));
    assert.equal(await valueOf(notebook, 1), 2.2);
    await until('the new paths to be saved', () => !notebook.isDirty);
  });

  it('leaves alone a copy of the active notebook that is saved with it', async () => {
    const cells = ['-- database: ./work.db', 'select 1;'];
    fs.writeFileSync(path.join(root, 'copy.sqlnb'), notebookOf(cells[0], 'select 2;'));
    const copy = await show('copy.sqlnb');
    await replaceText(copy.cellAt(1), cells[1]);
    await create(...cells);
    await copy.save();
    assert.equal(fs.readFileSync(copy.uri.fsPath, 'utf8'), notebookOf(...cells));
  });

  it('cancels an endless UDF, completes meanwhile, and keeps what was committed', async () => {
    const notebook = await create(
      'create table t as select 7 a;',
      "insert into t values (8); select shout('forever');",
      'select a from t;',
    );
    await run(notebook, 0);
    const [endless, last] = notebook.getCells().slice(1);
    assert.ok((await completions(last, 'from ')).includes('t'));
    const running = command('notebook.cell.execute', notebook, 1, 3);
    await until('the cell to start', () => endless.executionSummary?.executionOrder);
    assert.ok((await completions(last, 'from ')).includes('t'));
    await command('notebook.cell.cancelExecution', notebook, 1);
    await running;
    await eventually(() => assert.match(outputsOf(endless).join(), /Cancelled/));
    assert.deepEqual((await run(notebook, 2)).at(-1), [['a'], [7]]);
  });

  function ask(provider, { document }, after) {
    const position = document.positionAt(document.getText().indexOf(after) + after.length);
    return vscode.commands.executeCommand(`vscode.execute${provider}Provider`, document.uri, position);
  }

  async function completions(cell, after) {
    const { items } = await ask('CompletionItem', cell, after);
    return items.flatMap(({ label }) => label.label ?? []).sort();
  }

  it('completes tables, columns and UDFs before any cell has run, and leads to the source of a UDF', async () => {
    const cell = (
      await create('-- database: work.db', 'select t.id, shout(title) from tasks t where id')
    ).cellAt(1);
    assert.deepEqual(await completions(cell, 'from '), ['open_tasks', 'tasks']);
    assert.deepEqual(await completions(cell, 't.'), ['done', 'hours', 'id', 'title']);
    assert.deepEqual(await completions(cell, 'where '), [
      'done',
      'hours',
      'id',
      'open_tasks',
      'scale',
      'shout',
      'tasks',
      'title',
    ]);
    const [{ uri }] = await ask('Definition', cell, 'sho');
    assert.equal(uri.fsPath, path.join(root, 'shout.ts'));
    assert.match((await ask('Hover', cell, 'sho'))[0].contents[0].value, /shout\(text, times\?\)/);
  });

  it('is made for a table of the Databases view, which lists SQLite files only', async () => {
    const { tree } = (await extension()).features.databases;
    tree.refresh();
    const own = (await tree.getChildren()).filter(({ file }) => file.startsWith(root));
    assert.deepEqual(
      own.map(({ item }) => item.label),
      ['work.db'],
    );
    assert.deepEqual(await treeLines(tree, own[0]), [
      'open_tasks (view)',
      '  title (text)',
      'tasks',
      '  id (integer, primary key)',
      '  title (text, not null)',
      '  hours (real)',
      '  done (integer)',
      '  tasks_by_title (unique index on title)',
    ]);
    await vscode.commands.executeCommand('toolcrib.queryDatabase', (await tree.getChildren(own[0]))[0]);
    const { notebook } = await until(
      'the new notebook',
      () => vscode.window.activeNotebookEditor?.notebook.isUntitled && vscode.window.activeNotebookEditor,
    );
    assert.equal((await run(notebook, 1))[0].length, 6);
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
  });
});
