import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { CallLog } from '../../../src/store/call-log';
import { openEditor } from '../support/browser';
import { eventually } from '../support/until';
import { databaseBytes, FINISH_ACTION, notebookOf, rowsOnDisk, SHOUT_UDF, TASKS } from './fixtures';

const MARKUP = '<img src=x onerror="document.body.dataset.ran=1">';
const numbers = (limit) => `with recursive n (i) as (select 1 union all select i + 1 from n${limit})`;
const EXAMPLE = path.join(__dirname, '..', '..', '..', 'examples', 'lending');

const FILES = {
  'shout.ts': SHOUT_UDF,
  'finish.ts': FINISH_ACTION,
  'sizes.csv': 'size;price\r\nS;1,5\r\nM;2,25\r\n',
  'broken.db': 'This was never a database, though it is named like one.',
  'values.sqlnb': notebookOf(
    `select '${MARKUP}' as "<b>html</b>", null as absent, '' as empty,\n  x'cafe' as bytes, 9223372036854775807 as big, shout('hi') as udf;\nselect * from "${MARKUP.replaceAll('"', "'")}";`,
  ),
  'million.sqlnb': notebookOf(`${numbers(' limit 1000000')}\nselect i, 'row ' || i as label from n;`),
  'tasks.sqlnb': notebookOf('-- database: ./work.db\nselect title, hours, done from tasks;'),
  'summary.sqlnb': notebookOf('-- database: ./work.db\nselect done, count(*) from tasks group by 1;'),
  'indexed.sqlnb': notebookOf(
    "create table words (w); insert into words values ('a'), ('b'); create index loud on words (shout(w));",
    "select w from words indexed by loud where shout(w) in ('A!', 'B?');",
  ),
  'endless.sqlnb': notebookOf(
    'create table kept as select 7 as seven; create temp table lost (a);',
    `${numbers('')} select count(*) from n;`,
    'select * from kept;',
  ),
  ...Object.fromEntries(
    fs.readdirSync(EXAMPLE).map((name) => [`lending/${name}`, fs.readFileSync(path.join(EXAMPLE, name))]),
  ),
};

describe('SQL in the packaged extension', () => {
  let editor, page, view;
  before(async () => {
    editor = await openEditor({ files: { ...FILES, 'work.db': await databaseBytes(TASKS) } });
    ({ page } = editor);
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    view = editor.webview();
    await editor.startToolcrib();
  });
  afterEach(async function () {
    await page.locator('.part.statusbar').click({ position: { x: 600, y: 10 } });
    await editor.tidy(this.currentTest);
  });
  after(() => editor?.stop());

  async function runAll(file) {
    await editor.palette('View: Close All Editors');
    await editor.openFile(file);
    await page.locator('.cell-editor-container .view-line').first().waitFor();
    await page.locator('.notebook-toolbar-container').getByText('Run All').first().click();
  }
  async function runCell(hasText) {
    const row = page.locator('.code-cell-row', { hasText });
    await row.locator('.view-line').first().click();
    await row.locator('.run-button-container .action-label').first().click();
  }
  const cell = (text) => view.getByRole('gridcell', { name: text, exact: true });
  const button = (name) => view.getByRole('button', { name, exact: true });
  const status = (text) => view.getByRole('status').filter({ hasText: text }).waitFor();
  const shownRows = () =>
    view
      .getByRole('rowgroup')
      .getByRole('row')
      .evaluateAll((rows) =>
        rows.map((row) =>
          [...row.children]
            .slice(1)
            .map((each) => each.textContent)
            .join('|'),
        ),
      );
  const seeRows = (expected) => eventually(async () => assert.deepEqual(await shownRows(), expected));
  const doneOnDisk = async () =>
    (
      await rowsOnDisk(path.join(editor.root, 'work.db'), 'select title from tasks where done order by id')
    ).flat();
  /** How many pixels of the canvas have the theme's first chart colour. */
  const paintedPixels = () =>
    view
      .locator('canvas')
      .first()
      .evaluate((canvas) => {
        const context = canvas.getContext('2d');
        context.fillStyle = getComputedStyle(canvas).getPropertyValue('--vscode-charts-blue');
        const [red, green, blue] = context.fillStyle.match(/\w\w/g).map((hex) => parseInt(hex, 16));
        const { data } = context.getImageData(0, 40, canvas.width, canvas.height - 40);
        return data.filter(
          (byte, at) => at % 4 === 0 && byte === red && data[at + 1] === green && data[at + 2] === blue,
        ).length;
      });

  it('runs a cell, and shows markup as text in values, headers and errors', async () => {
    await runAll('values.sqlnb');
    await seeRows([`${MARKUP}|NULL|(empty)|BLOB, 2 B cafe|9223372036854775807|HI!`]);
    await view.getByRole('columnheader', { name: '<b>html</b>' }).waitFor();
    await view.getByText(/no such table: <img src=x/).waitFor();
    await page.locator('.cell-editor-container .squiggly-error').first().waitFor();
    assert.equal(await view.locator('.output img, .output b, body[data-ran]').count(), 0);
    const looks = await view
      .getByRole('gridcell')
      .evaluateAll((cells) =>
        cells
          .slice(0, 4)
          .map(({ firstChild }) =>
            ['color', 'fontStyle', 'backgroundColor']
              .map((name) => getComputedStyle(firstChild)[name])
              .join(),
          ),
      );
    assert.equal(new Set(looks).size, 4);
    await editor.screenshot('notebook-values');
  });

  it('scrolls a million rows by scroll bar, wheel and keyboard, and sorts and filters them', async () => {
    await runAll('million.sqlnb');
    await status('1,000,000 rows');
    const grid = view.getByRole('grid');
    await grid.evaluate((element) => (element.scrollTop = element.scrollHeight));
    await cell('row 1000000').waitFor();
    await editor.screenshot('notebook-million');

    await grid.evaluate((element) => (element.scrollTop = (element.scrollHeight - element.clientHeight) / 2));
    const firstShown = async () => parseInt((await shownRows())[0]);
    await eventually(async () => assert.ok(Math.abs((await firstShown()) - 500_000) < 20));
    const middle = await firstShown();
    await grid.hover();
    await page.mouse.wheel(0, 110);
    await eventually(async () => assert.equal(await firstShown(), middle + 5));

    await cell(`row ${middle + 8}`).click();
    await page.keyboard.press('Control+Home');
    await cell('row 1').waitFor();
    await page.keyboard.press('ArrowUp');
    await page.keyboard.press('Enter');
    await view.locator('[aria-sort=ascending]').waitFor();
    await page.keyboard.press('Enter');
    await eventually(async () => assert.equal(await firstShown(), 1_000_000));

    await view.getByRole('searchbox').pressSequentially('row 99999');
    await status('11 of 1,000,000 rows');
    assert.equal((await shownRows()).at(-1), '99999|row 99999');
  });

  async function showTasksByHours() {
    await runAll('tasks.sqlnb');
    await view.getByRole('columnheader', { name: 'hours' }).click();
    await seeRows(['Glue|0.5|0', 'Oil|1|0', 'Saw|2|0', 'Sand|3|0', 'Paint|4|0']);
  }

  it('runs an action on the rows chosen in a sorted grid, and undoes it', async () => {
    await showTasksByHours();
    await cell('Glue').click();
    await cell('Saw').click({ modifiers: ['Control'] });
    await cell('Saw').click({ button: 'right' });
    await view.getByRole('menuitem', { name: 'Finish task' }).click();
    await seeRows(['Glue|0.5|1', 'Oil|1|0', 'Saw|2|1', 'Sand|3|0', 'Paint|4|0']);
    await status('Ran Finish task on 2 rows');
    assert.deepEqual(await doneOnDisk(), ['Saw', 'Glue']);
    await button('Undo Action').click();
    await seeRows(['Glue|0.5|0', 'Oil|1|0', 'Saw|2|0', 'Sand|3|0', 'Paint|4|0']);
    assert.deepEqual(await doneOnDisk(), []);
  });

  it('runs an action by keyboard, which changes nothing when it fails on one row', async () => {
    await showTasksByHours();
    await cell('Sand').click();
    await page.keyboard.press('Shift+ArrowDown');
    await page.keyboard.press('Shift+F10');
    await view.getByRole('menu').waitFor();
    for (const key of ['ArrowDown', 'ArrowDown', 'ArrowDown']) await page.keyboard.press(key);
    await view.locator('[role=menuitem]:focus', { hasText: /Finish|Extend/ }).waitFor();
    if (!(await view.locator('[role=menuitem]:focus').innerText()).includes('Finish'))
      await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await editor.notification('The paint is still wet').waitFor();
    assert.deepEqual(await doneOnDisk(), []);
  });

  it('copies a selection, and exports the rows as they are sorted and filtered', async () => {
    await showTasksByHours();
    await cell('Glue').click();
    await cell('1').click({ modifiers: ['Shift'] });
    await page.keyboard.press('Control+c');
    await status('Copied 2 rows');
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), 'Glue\t0.5\nOil\t1');

    await view.getByRole('searchbox').pressSequentially('sa');
    await status('2 of 5 rows');
    await button('Export').click();
    await view.getByRole('menuitem', { name: 'Export as CSV…' }).click();
    await eventually(async () => assert.match(await editor.input.inputValue(), /tasks\.csv$/));
    await editor.input.press('Enter');
    await status('Exported to tasks.csv');
    assert.equal(
      fs.readFileSync(path.join(editor.root, 'tasks.csv'), 'utf8'),
      '\uFEFFtitle,hours,done\nSaw,2,0\nSand,3,0\n',
    );
  });

  it('draws bars, a line and points with one click each', async () => {
    await showTasksByHours();
    const painted = [];
    for (const name of ['Bar chart', 'Line chart', 'Point chart']) {
      await button(name).click();
      await view.getByRole('img', { name: new RegExp(`^${name}: .*hours`) }).waitFor();
      await eventually(async () => {
        const pixels = await paintedPixels();
        assert.ok(
          pixels > 20 && pixels < (painted.at(-1) ?? Infinity),
          `${name}: ${pixels} after ${painted}`,
        );
        painted.push(pixels);
      });
    }
    await editor.screenshot('notebook-points');
  });

  it('says why rows have no actions', async () => {
    await runAll('summary.sqlnb');
    await cell('5').click({ button: 'right' });
    await view
      .getByRole('menuitem', { name: /No row actions: each of these rows sums up/, disabled: true })
      .waitFor();
    await editor.screenshot('notebook-no-actions');
  });

  it('stays responsive during an endless query, cancels it, and keeps the data', async () => {
    await runAll('endless.sqlnb');
    await view.getByText('create temp table lost').waitFor();
    // These are the extension's own answers, so its process is not blocked.
    await editor.palette('Toolcrib: Run SQL Function');
    await editor.choose('shout');
    await editor.answer('shout: text', 'still here');
    await editor.answer('shout: times', '3');
    await editor.notification("shout('still here', 3) = 'STILL HERE!!!'").waitFor();
    await eventually(() => {
      const [{ tool, source, params, outcome }] = new CallLog(editor.home, editor.root).read();
      assert.deepEqual(
        [tool, source, params, outcome.value],
        ['shout', 'editor', ['still here', 3], 'STILL HERE!!!'],
      );
    });

    await page
      .locator('.notebook-toolbar-container')
      .getByText(/Stop Execution|Interrupt/)
      .click();
    await view.getByText('Cancelled. This cell changed nothing.').waitFor();
    await runCell(/from\skept/);
    await seeRows(['7']);
    await view.getByText(/Temp tables, pragmas and any open transaction are gone/).waitFor();
    await editor.screenshot('notebook-cancelled');
  });

  it('offers to reindex when a function that an index uses has changed', async () => {
    await runAll('indexed.sqlnb');
    await seeRows(['a']);
    fs.writeFileSync(path.join(editor.root, 'shout.ts'), SHOUT_UDF.replace("'!'", "'?'"));
    await runCell(/indexed\sby/);
    await editor.press('Reindex', editor.notification('The function shout has changed'));
    await editor.notification('Rebuilt loud.').waitFor();
    await runCell(/indexed\sby/);
    await seeRows(['b']);
  });

  it('imports a file into the open notebook', async () => {
    await runAll('summary.sqlnb');
    await cell('5').waitFor();
    await editor.palette('Toolcrib: Import Data');
    await editor.choose('sizes.csv');
    await editor.choose('This notebook');
    const preview = page
      .locator('iframe.webview.ready:visible')
      .last()
      .contentFrame()
      .frameLocator('#active-frame');
    await editor.press('Import', preview);
    await eventually(async () => assert.equal(await page.locator('iframe.webview.ready:visible').count(), 1));
    await cell('2.25').waitFor();
    await page.keyboard.press('Control+s');
    await eventually(() =>
      assert.match(
        fs.readFileSync(path.join(editor.root, 'summary.sqlnb'), 'utf8'),
        /^-- import: \.\/sizes\.csv as sizes --dates auto$/m,
      ),
    );
  });

  it('opens a database file in the Databases view, where a click shows a table', async () => {
    await editor.palette('View: Close All Editors');
    await editor.openFile('work.db');
    await cell('0.5').waitFor();
    await page.getByRole('button', { name: 'Sessions Section' }).click();
    await editor.treeRow('Databases', 'tasks').locator('.monaco-tl-twistie').click();
    await editor.treeRow('Databases', 'tasks_by_title').waitFor();
    await editor.screenshot('databases');
    await editor.treeRow('Databases', 'open_tasks').click();
    await view.getByRole('columnheader', { name: 'hours' }).waitFor({ state: 'hidden' });
    await cell('Glue').waitFor();
    await view.getByRole('combobox').selectOption('tasks');
    await cell('0.5').waitFor();
  });

  it('says that a file is no database', async () => {
    await editor.palette('View: Close All Editors');
    await editor.openFile('broken.db');
    await view
      .getByRole('alert')
      .filter({ hasText: /not an? (SQLite )?database/i })
      .waitFor();
  });

  it('asks for a database, a table and rows to run an action', async () => {
    await editor.palette('View: Close All Editors');
    await editor.palette('Toolcrib: Run Row Action');
    await editor.choose('Finish task');
    await editor.choose('work.db');
    await editor.choose('5 · Oil · 1 · 0');
    await editor.press('OK');
    await eventually(async () => assert.equal((await shownRows()).at(-1), '5|Oil|1|1'));
    assert.deepEqual(await doneOnDisk(), ['Oil']);
    await button('Undo Action').waitFor();
  });

  it('imports a file, and asks before it replaces a table', async () => {
    async function importSizes() {
      await editor.palette('Toolcrib: Import Data');
      await editor.choice('sizes.csv').click();
      await page.getByPlaceholder('Choose where to import sizes.csv').waitFor();
      await editor.choose('work.db');
      await editor.press('Import', view);
    }
    await importSizes();
    await editor.notification('Imported 2 rows into sizes.').waitFor();
    await seeRows(['S|1.5', 'M|2.25']);
    await importSizes();
    await editor.press('Use Another Name…', editor.dialog);
    await editor.answer('Name of the new table', 'more sizes');
    await editor.notification('Imported 2 rows into more sizes.').waitFor();
  });

  it('runs the example notebook, with its function, chart and action', async () => {
    await page.setViewportSize({ width: 1280, height: 1280 });
    await runAll('lending/lending.sqlnb');
    await view.getByRole('img', { name: 'Bar chart: loans, workdays_out by tool' }).waitFor();
    await cell('2025-06-28').first().click({ button: 'right' });
    await view.getByRole('menu').waitFor();
    await editor.screenshot('notebook');
    await view.getByRole('menuitem', { name: 'Extend by a week' }).click();
    await status('Ran Extend by a week on 1 row');
    await editor.useTheme('dark');
    await view.locator('body.vscode-dark').waitFor({ state: 'attached' });
    await eventually(async () =>
      assert.ok((await paintedPixels()) > 1000, "drawn in the new theme's colours"),
    );
  });
});
