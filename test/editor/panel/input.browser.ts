import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { writeFiles } from '../../support/folders';
import { openEditor } from '../support/browser';
import { panelOf, runFromPalette, seeResult } from '../support/run-screens';
import { toolSource } from '../support/tools';
import { eventually } from '../support/until';

const TEXT = { type: 'string' };
const counter = (name, parameters) =>
  toolSource(
    name,
    "const n = (this.api.storage.getItem('n') ?? 0) + 1; this.api.storage.setItem('n', n); return `call ${n}`;",
    { parameters },
  );
const echo = (name, properties) =>
  toolSource(name, 'return JSON.stringify(params);', { parameters: { properties } });
const reader = (name) =>
  toolSource(name, "return require('fs').readFileSync(params.name, 'utf8');", {
    parameters: { properties: { name: TEXT } },
  });

const FILES = {
  'a.txt': 'text of a',
  'button.tool.js': counter('button', { properties: { note: TEXT } }),
  'lens.tool.js': counter('lens'),
  'forget.tool.js': counter('forget'),
  'shrink.tool.js': echo('shrink', { kept: TEXT, gone: TEXT }),
  'order.tool.js': echo('order', { id: { type: 'integer' } }),
  'reader.tool.js': reader('reader'),
  'stepper.tool.js': reader('stepper'),
};

describe('what the run panel sends', () => {
  let editor, page;
  before(async () => ({ page } = editor = await openEditor({ files: FILES })));
  afterEach(async function () {
    await editor.tidy(this.currentTest);
    await editor.palette('View: Close All Editors');
  });
  after(() => editor?.stop());

  async function open(name) {
    await runFromPalette(editor, name);
    return panelOf(editor, name);
  }
  const runButton = (panel) => panel.getByRole('button', { name: 'Run', exact: true });

  it('is one call for a double click on Run', async () => {
    const panel = await open('button');
    await runButton(panel).dblclick({ delay: 60 });
    await seeResult(editor, 'button', /call 1$/);
    await panel.getByLabel('note').fill('last');
    await page.keyboard.press('Enter');
    await panel.getByRole('button', { name: /^History/ }).click();
    await panel.getByText('{"note":"last"}').waitFor();
    assert.equal(await panel.locator('.history li').count(), 2);
  });

  it('is one call for a double click on the lens', async () => {
    await editor.openFile('lens.tool.js');
    await page.locator('.codelens-decoration a', { hasText: /^\s*Run$/ }).dblclick();
    await seeResult(editor, 'lens', /call 1$/);
    const panel = await panelOf(editor, 'lens');
    await panel.getByLabel('Dry run').check();
    await runButton(panel).click();
    await panel.getByRole('button', { name: /^History/ }).click();
    await panel.locator('.history li', { hasText: 'Dry run' }).waitFor();
    assert.equal(await panel.locator('.history li').count(), 2);
  });

  it('lacks a parameter that left the schema, whether the panel was open or not', async () => {
    const panel = await open('shrink');
    await panel.getByLabel('kept').fill('k');
    await panel.getByLabel('gone').fill('g');
    await page.keyboard.press('Enter');
    await seeResult(editor, 'shrink', /\{"kept":"k","gone":"g"\}$/);
    writeFiles(editor.root, { 'shrink.tool.js': echo('shrink', { kept: TEXT }) });
    await runButton(panel).click();
    await seeResult(editor, 'shrink', /\{"kept":"k"\}$/);
    await panel.getByLabel('gone').waitFor({ state: 'detached' });

    // As a form sends it that has not yet heard of the new schema.
    await panel.getByRole('tab', { name: 'JSON' }).click();
    await panel.getByLabel('Parameters as JSON').fill('{ "kept": "late", "gone": "g" }');
    await runButton(panel).click();
    await seeResult(editor, 'shrink', /\{"kept":"late"\}$/);

    await editor.palette('View: Close All Editors');
    writeFiles(editor.root, { 'shrink.tool.js': echo('shrink', {}) });
    await open('shrink');
    await seeResult(editor, 'shrink', /\{\}$/);
  });

  it('is never a rounded number', async () => {
    const panel = await open('order');
    await panel.getByLabel('id', { exact: true }).fill('1234567890123456789');
    await panel.getByText('would become 1234567890123456800').waitFor();
    await page.keyboard.press('Enter');
    await seeResult(editor, 'order', /INVALID_PARAMS/);
    await editor.screenshot('rounded-form');
    await panel.getByRole('tab', { name: 'JSON' }).click();
    const json = panel.getByLabel('Parameters as JSON');
    assert.match(await json.inputValue(), /"1234567890123456789"/);
    await json.fill('{\n  "id": 1234567890123456789\n}');
    await panel.getByText('Line 2: 1234567890123456789 would become').waitFor();
    await panel.getByRole('button', { name: 'Run', exact: true, disabled: true }).waitFor();
    await editor.screenshot('rounded-json');
  });

  it('is the refused call at Allow and Run Again, which leaves newer input; its case gets the grant', async () => {
    const panel = await open('reader');
    const name = panel.getByLabel('name', { exact: true });
    await name.fill('a.txt');
    await page.keyboard.press('Enter');
    await seeResult(editor, 'reader', /PERMISSION_DENIED/);
    await name.fill('newer.txt');
    await editor.press('Allow and Run Again', panel);
    await seeResult(editor, 'reader', /text of a$/);
    assert.equal(await name.inputValue(), 'newer.txt');

    await editor.press('Save as Case', panel);
    await editor.answer('Save as a case of reader', 'reads');
    await editor.dialog.getByText('read a.txt').waitFor();
    await editor.screenshot('case-grant');
    await editor.press('Always Allow', editor.dialog);
    await editor.notification('Saved "reads" in').waitFor();
    const [saved] = JSON.parse(
      fs.readFileSync(path.join(editor.root, 'reader.tool.cases.json'), 'utf8'),
    ).cases;
    assert.deepEqual(saved.params, { name: 'a.txt' });

    await editor.palette('View: Close All Editors');
    await open('reader');
    await eventually(async () => assert.equal(await name.inputValue(), 'newer.txt'));
  });

  it('stays under the debugger at Allow and Run Again, and at Restart', async () => {
    await editor.openFile('stepper.tool.js');
    await page.locator('.view-line', { hasText: 'readFileSync' }).click({ position: { x: 30, y: 5 } });
    await page.keyboard.press('F9');
    const panel = await open('stepper');
    await panel.getByLabel('name', { exact: true }).fill('a.txt');
    const frame = page.locator('.stack-frame', { hasText: /stepper\.tool\.js6:/ });
    const toolbar = (action) => page.locator('.debug-toolbar').getByRole('button', { name: action });
    await editor.press('Debug', panel);
    await frame.waitFor();
    await toolbar(/^Continue/).click();
    await editor.press('Allow and Run Again', panel);
    await frame.waitFor();
    await toolbar(/^Restart/).click();
    await frame.waitFor({ state: 'detached' });
    await frame.waitFor();
    await editor.screenshot('restarted');
    await toolbar(/^Continue/).click();
    await seeResult(editor, 'stepper', /text of a$/);
    await page.locator('.debug-toolbar').waitFor({ state: 'hidden' });
    assert.deepEqual(await page.locator('.notification-list-item, .monaco-dialog-box').allInnerTexts(), []);
  });

  it('stays in the history until Clear History is confirmed', async () => {
    const panel = await open('forget');
    await editor.press('History 1', panel);
    await editor.press('Clear History', panel);
    await editor.press('Cancel', editor.dialog);
    await runButton(panel).click();
    await panel.getByRole('button', { name: 'History 2' }).waitFor();
    await editor.press('Clear History', panel);
    await editor.dialog.getByText('Clear the history of forget?').waitFor();
    await editor.press('Clear History', editor.dialog);
    await panel.getByRole('region', { name: 'History' }).waitFor({ state: 'detached' });
  });
});
