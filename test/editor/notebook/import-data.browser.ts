import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { openEditor } from '../support/browser';
import { eventually } from '../support/until';
import { databaseBytes, notebookOf, rowsOnDisk } from './fixtures';

const MARKUP = '<img src=x onerror=alert(1)>';
const FILES = {
  'stock.csv': `Stock of the north shed,,,\n\nitem,bin,mass,bought\n,,kg,\nGlue,12,0.5,31/01/2024\n${MARKUP},14,1.25,02/03/2024\nTotal,,1.75,\n`,
  'visits.csv': 'who;day\nAnn;03/04/2024\n',
  'book.sqlnb': notebookOf('select 1;'),
};
const STOCK =
  "create table stock (item text primary key, mass real check (mass > 0)); create index by_mass on stock (mass); insert into stock values ('Old', 1);";

describe('Import Data', () => {
  let editor, view;
  before(async () => {
    editor = await openEditor({ files: { ...FILES, 'shed.db': await databaseBytes(STOCK) } });
    // A notebook's outputs count as visible behind the preview, which opens later.
    view = editor.page
      .locator('iframe.webview.ready:visible')
      .last()
      .contentFrame()
      .frameLocator('#active-frame');
  });
  afterEach(async function () {
    await editor.page.locator('.part.statusbar').click({ position: { x: 600, y: 10 } });
    await editor.tidy(this.currentTest);
  });
  after(() => editor?.stop());

  async function preview(file, destination) {
    await editor.palette('Toolcrib: Import Data');
    await editor.choice(file).click();
    await editor.page.getByPlaceholder(`Choose where to import ${file}`).waitFor();
    await editor.choose(destination);
    await view.getByRole('heading', { name: `Import ${file} into` }).waitFor();
  }
  const see = (selector, expected) =>
    eventually(async () => {
      const texts = await view.locator(selector).allInnerTexts();
      assert.deepEqual(
        texts.map((text) => text.replaceAll('\t', '|')),
        expected,
      );
    });

  it('shows rows, types and skipped rows before it writes, and says what a replaced table loses', async () => {
    const onDisk = () => rowsOnDisk(path.join(editor.root, 'shed.db'), 'select * from stock');
    await preview('stock.csv', 'shed.db');
    await see('#rows tbody tr', ['Glue|12|0.5|2024-01-31', `${MARKUP}|14|1.25|2024-03-02`]);
    await see('#skipped tr', [
      'Line 1|Above the header|Stock of the north shed',
      'Line 4|Units|kg',
      'Line 7|Totals|Total | 1.75',
    ]);
    await see('#rows th div', ['TEXT', 'INTEGER', 'REAL', 'TEXT']);
    await view.getByRole('checkbox').nth(1).click();
    await see('#rows th div', ['TEXT', 'TEXT', 'REAL', 'TEXT']);
    await editor.screenshot('import-preview');

    await editor.press('Import', view);
    await editor.dialog.getByText(/item text primary key[^]*check \(mass > 0\)[^]*index "by_mass"/).waitFor();
    await editor.page.screenshot({ path: path.join('test-results', 'import-replace.png') });
    assert.deepEqual(await onDisk(), [['Old', 1]]);
    await editor.press('Replace the Table', editor.dialog);
    await editor.notification('Imported 2 rows into stock.').waitFor();
    assert.deepEqual(await onDisk(), [
      ['Glue', '12', 0.5, '2024-01-31'],
      [MARKUP, '14', 1.25, '2024-03-02'],
    ]);
  });

  it("asks about dates in doubt, and writes the choices on a notebook's line", async () => {
    await editor.palette('View: Close All Editors');
    await editor.openFile('book.sqlnb');
    await editor.page.locator('.cell-editor-container .view-line').first().waitFor();
    await preview('visits.csv', 'This notebook');
    await view.getByRole('alert').getByText('could be 2024-04-03 or 2024-03-04').waitFor();
    assert.ok(await view.getByRole('button', { name: 'Import' }).isDisabled());
    await view.getByLabel('Dates').selectOption('mdy');
    await see('#rows tbody tr', ['Ann|2024-03-04']);
    await view.getByLabel('Header line').fill('1');
    await view.getByLabel('Header line').press('Enter');
    await view.locator('#header[value="1"]').waitFor();
    await editor.press('Import', view);
    await view.getByRole('gridcell', { name: '2024-03-04' }).waitFor();
    await editor.palette('File: Save');
    await eventually(() =>
      assert.match(
        fs.readFileSync(path.join(editor.root, 'book.sqlnb'), 'utf8'),
        /^-- import: \.\/visits\.csv as visits --header 1 --dates mdy$/m,
      ),
    );
  });
});
