import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { openEditor } from '../support/browser';
import { eventually, until } from '../support/until';
import { databaseBytes, notebookOf, rowsOnDisk, SHOUT_UDF, TASKS } from './fixtures';

const LABEL_ACTION = `import { label } from './label';
export const meta = { type: 'action', funcName: 'mark', action: { name: 'Mark', description: 'Marks a row' } };
export const mark = (row, { tableId, rowId }) =>
  eidos.currentSpace.table(tableId).rows.update(rowId, { title: label });
`;

describe('a SQL notebook, with auto save off', () => {
  let editor, page, view;
  before(async () => {
    const files = {
      'shout.ts': SHOUT_UDF,
      'mark.ts': LABEL_ACTION,
      'elsewhere.ts': LABEL_ACTION.replace("name: 'Mark'", "name: 'Elsewhere', tableId: 'other'"),
      'here.ts': LABEL_ACTION.replace("name: 'Mark'", "name: 'Here', tableId: 'Tasks'"),
      'label.ts': "export const label = 'Old';",
      'data/work.db': await databaseBytes(TASKS),
      'data/tasks.sqlnb': notebookOf('-- database: ./work.db\nselect title from tasks where id = 1;'),
      'data/moving.sqlnb': notebookOf('-- database: ./work.db\nselect title from tasks where id = 2;'),
      'reports/.keep': '',
      'views.db': await databaseBytes("create view greeting as select 'hello' as word"),
      'loud.db': await databaseBytes("create view loud as select shout('hello') as word"),
      'years.sqlnb': notebookOf(
        '-- chart: line\nselect column1 year, column2 sales from (values (2021, 9000), (2022, 15000), (2023, 12000));',
      ),
      'words.sqlnb': notebookOf("values ('Zoo'), ('item 10'), (null), ('apple'), ('item 9');"),
    };
    editor = await openEditor({ files });
    ({ page } = editor);
    view = editor.webview();
    await editor.startToolcrib();
  });
  afterEach(async function () {
    await page.locator('.part.statusbar').click({ position: { x: 600, y: 10 }, force: true });
    await editor.tidy(this.currentTest);
    await editor.palette('View: Close All Editors');
    await page.locator('.tab').first().waitFor({ state: 'detached' });
  });
  after(() => editor?.stop());

  const onDisk = (file) => fs.readFileSync(path.join(editor.root, file), 'utf8');
  const cell = (text) => view.getByRole('gridcell', { name: text, exact: true });
  const code = (hasText = '') =>
    page.locator('.cell-editor-container .view-line:visible', { hasText }).first();
  const seeValues = (expected) =>
    eventually(async () => assert.deepEqual(await view.getByRole('gridcell').allTextContents(), expected));
  async function runAll(file?) {
    if (file) await editor.openFile(file);
    await code().waitFor();
    await page
      .locator('.notebook-toolbar-container')
      .getByText('Run All')
      .filter({ visible: true })
      .first()
      .click();
  }
  async function saveAs(command, file) {
    await editor.palette(command);
    await eventually(async () => assert.match(await editor.input.inputValue(), /\.sqlnb$/));
    await editor.input.fill(path.join(editor.root, file));
    // The dialog ignores OK while it lists another folder.
    await until('the dialog to close', async () => {
      await page
        .locator('.quick-input-action')
        .getByText('OK')
        .click({ timeout: 5000 })
        .catch(() => undefined);
      return editor.input.isHidden();
    });
    await page.locator('.tab.active:not(.dirty)', { hasText: path.basename(file) }).waitFor();
  }

  it('finds its database once it is saved beside it, and again when it is saved elsewhere', async () => {
    await editor.openFile('data/work.db');
    await editor.press('Query in a Notebook', view);
    await code(/data\/work\.db/).waitFor();
    await saveAs('File: Save', 'data/query.sqlnb');
    assert.match(onDisk('data/query.sqlnb'), /^-- database: \.\/work\.db\n/);
    await runAll();
    await cell('Glue').waitFor();

    await saveAs('File: Save As...', 'reports/copy.sqlnb');
    assert.match(onDisk('reports/copy.sqlnb'), /^-- database: \.\.\/data\/work\.db\n/);
    assert.match(onDisk('data/query.sqlnb'), /^-- database: \.\/work\.db\n/);
    await runAll();
    await cell('Glue').waitFor();
    await editor.screenshot('notebook-saved-as');
  });

  it('keeps its tables in memory through its first save, and through Save As out of the folder', async () => {
    await editor.palette('Toolcrib: New SQL Notebook');
    await code().click();
    await page.keyboard.insertText(
      "create table if not exists runs (n); insert into runs values (1); select shout('run ' || count(*)) from runs;",
    );
    await runAll();
    await seeValues(['RUN 1!']);
    await saveAs('File: Save', 'first.sqlnb');
    await runAll();
    await seeValues(['RUN 2!']);
    await saveAs('File: Save As...', '../outside.sqlnb');
    await runAll();
    await seeValues(['RUN 3!']);
    await editor.notification('until you restart it').waitFor();
  });

  it('finds its database after it is moved in the Explorer, while it is closed', async () => {
    await editor.palette('View: Show Explorer');
    const row = (label) => editor.treeRow('Files Explorer', label);
    if ((await row('data').getAttribute('aria-expanded')) !== 'true') await row('data').click();
    await row('moving.sqlnb').click({ button: 'right' });
    await page.keyboard.press('Escape');
    await page.keyboard.press('F2');
    const input = page.locator('.explorer-item .monaco-inputbox input');
    await input.fill('sub/moving.sqlnb');
    await input.press('Enter');
    await editor.press('OK', editor.dialog);
    await eventually(() => assert.match(onDisk('data/sub/moving.sqlnb'), /^-- database: \.\.\/work\.db\n/));
    // The file is written before its tab learns that it is saved, and closing a dirty tab asks.
    await page.locator('.tab.dirty').waitFor({ state: 'detached' });
    await editor.palette('View: Close All Editors');
    await page.locator('.tab').first().waitFor({ state: 'detached' });
    await runAll('data/sub/moving.sqlnb');
    await seeValues(['Glue']);
  });

  it('runs the unsaved text of a file that an action imports', async () => {
    await editor.openFile('label.ts');
    await page.locator('.view-line', { hasText: 'label' }).click();
    await page.keyboard.press('Control+a');
    await page.keyboard.insertText("export const label = 'New';");
    await runAll('data/tasks.sqlnb');
    await cell('Saw').click({ button: 'right' });
    await view.getByRole('menuitem', { name: 'Here', exact: true }).waitFor();
    assert.equal(await view.getByRole('menuitem', { name: 'Elsewhere' }).count(), 0);
    await view.getByRole('menuitem', { name: 'Mark' }).click();
    await seeValues(['New']);
    const file = path.join(editor.root, 'data/work.db');
    assert.deepEqual(await rowsOnDisk(file, 'select title from tasks where id = 1'), [['New']]);
  });

  it('calls its cells SQLite, colours them, and writes years plainly on an axis', async () => {
    await editor.openFile('years.sqlnb');
    await eventually(async () =>
      assert.deepEqual(await page.locator('.cell-status-right .cell-status-item:visible').allInnerTexts(), [
        'SQLite',
      ]),
    );
    const colourOf = (text) =>
      code(/select/)
        .getByText(text, { exact: true })
        .first()
        .getAttribute('class');
    await eventually(async () => assert.notEqual(await colourOf('select'), await colourOf('2021')));
    await runAll();
    const canvas = view.locator('canvas');
    await canvas.evaluate(() => {
      const { prototype } = CanvasRenderingContext2D;
      const { fillText } = prototype;
      globalThis.drawn = [];
      prototype.fillText = function (...given) {
        globalThis.drawn.push(given[0]);
        fillText.apply(this, given);
      };
    });
    await editor.useTheme('dark'); // Another theme draws the chart again.
    await until('the chart to be drawn', () => canvas.evaluate(() => globalThis.drawn.length));
    await editor.screenshot('notebook-years');
    const drawn = new Set(await canvas.evaluate(() => globalThis.drawn));
    assert.deepEqual(
      [...drawn].filter((text) => /^2,?0\d\d/.test(text)),
      ['2021', '2022', '2023'],
    );
    assert.ok(drawn.has('15,000'), [...drawn].join(' '));
  });

  it('sorts text as people do, and filters NULL', async () => {
    await runAll('words.sqlnb');
    await view.getByRole('columnheader', { name: 'column1' }).click();
    await seeValues(['NULL', 'apple', 'item 9', 'item 10', 'Zoo']);
    await view.getByRole('searchbox').fill('null');
    await seeValues(['NULL']);
  });

  it('shows a database that has only views, but runs no UDF unasked', async () => {
    await editor.openFile('views.db');
    await seeValues(['hello']);
    await editor.palette('View: Close All Editors');
    await editor.openFile('loud.db');
    await view.getByText('Choose a view to see its rows.').waitFor();
    assert.equal(await view.getByRole('combobox').inputValue(), '');
    await editor.screenshot('databases-views');
    await view.getByRole('combobox').selectOption('loud');
    await seeValues(['HELLO!']);
  });
});
