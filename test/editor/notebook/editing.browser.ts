import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { script } from '../../sql/setup';
import { openEditor } from '../support/browser';
import { eventually } from '../support/until';
import { rowsOnDisk } from './fixtures';

const EXAMPLE = path.join(__dirname, '..', '..', '..', 'examples', 'lending');
const FILES = {
  'inbox.js': script(
    'trigger',
    { name: 'inbox', files: '*.txt' },
    'export function main({ file }) { throw new Error(`Saw ${file}`); }',
  ),
  ...Object.fromEntries(
    fs.readdirSync(EXAMPLE).map((name) => [`lending/${name}`, fs.readFileSync(path.join(EXAMPLE, name))]),
  ),
};

describe('Editing rows and switching triggers in the packaged extension', () => {
  let editor, page, view;
  before(async () => {
    editor = await openEditor({ files: FILES });
    ({ page } = editor);
    view = editor.webview();
    await editor.startToolcrib();
  });
  afterEach(function () {
    return editor.tidy(this.currentTest);
  });
  after(() => editor?.stop());

  const cell = (text) => view.getByRole('gridcell', { name: text, exact: true });
  const button = (name) => view.getByRole('button', { name, exact: true });
  const onDisk = async (sql) =>
    (await rowsOnDisk(path.join(editor.root, 'lending', 'lending.db'), sql)).flat();
  async function type(text) {
    await page.keyboard.press('Control+A');
    await page.keyboard.type(text);
    await page.keyboard.press('Enter');
  }

  it('runs the example notebook, where a fee is refused, changed and undone', async () => {
    await page.setViewportSize({ width: 1100, height: 3000 });
    await editor.openFile('lending/lending.sqlnb');
    await page.locator('.cell-editor-container .view-line').first().waitFor();
    await page.locator('.notebook-toolbar-container').getByText('Run All').first().click();
    await view.getByRole('columnheader', { name: 'median_workdays' }).waitFor();
    await view
      .getByText(/^Please bring the .* back by \d+ June\.$/)
      .first()
      .waitFor();
    await view.getByRole('columnheader', { name: 'new_fee' }).waitFor();

    await cell('€6.50').dblclick();
    await view.locator('textarea:focus').waitFor();
    assert.equal(await view.getByRole('textbox', { name: 'daily_fee' }).inputValue(), '€6.50');
    await type('65');
    await view
      .getByRole('alert')
      .filter({ hasText: 'daily_fee: No tool costs more than €20 a day.' })
      .waitFor();
    await editor.screenshot('refused-edit');
    await type('7.25');
    await cell('€7.25').waitFor();
    const fees =
      "select daily_fee from tools where id = 2 union all select new_fee from fee_changes where tool = 'Circular saw'";
    assert.deepEqual(await onDisk(fees), [7.25, 7.25]);
    await button('Undo Edit').click();
    await cell('€6.50').waitFor();
    assert.deepEqual(await onDisk(fees), [6.5]);
  });

  it('adds and deletes a row in the editor of a database file', async () => {
    await page.setViewportSize({ width: 1100, height: 700 });
    await editor.palette('View: Close All Editors');
    await editor.openFile('lending/lending.db');
    await button('Add Row').click();
    await view.getByRole('textbox', { name: 'new_fee' }).fill('3');
    await button('Add').click();
    await view.getByRole('alert').filter({ hasText: 'NOT NULL' }).waitFor();
    await editor.screenshot('new-row');
    await view.getByRole('textbox', { name: 'tool' }).fill('Vice');
    await page.keyboard.press('Enter');
    await cell('€3.00').waitFor();
    await cell('Laser level').click({ button: 'right' });
    await view.getByRole('menuitem', { name: 'Delete Row' }).click();
    await cell('Laser level').waitFor({ state: 'detached' });
    assert.deepEqual(await onDisk('select * from fee_changes'), ['Vice', null, 3]);
  });

  it('fires a trigger only once it is switched on', async () => {
    // The view has only the rows that fit.
    await page.setViewportSize({ width: 1100, height: 1900 });
    await editor.showToolcrib();
    const row = page.getByRole('treeitem', { name: /^inbox, / });
    await row.filter({ hasText: 'switched off' }).waitFor();
    fs.writeFileSync(path.join(editor.root, 'early.txt'), '');
    await row.hover();
    await row.getByRole('button', { name: 'Switch Trigger On' }).click();
    await row.filter({ hasText: 'switched on' }).waitFor();
    fs.writeFileSync(path.join(editor.root, 'late.txt'), '');
    await eventually(async () =>
      assert.match(await editor.notification('Saw ').innerText(), /Saw late\.txt/),
    );
    await editor.screenshot('trigger');
    await editor.press('Switch Off', editor.notification('Saw '));
    await row.filter({ hasText: 'switched off' }).waitFor();
  });
});
