import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { script } from '../../language/setup';
import { openEditor } from '../support/browser';
import { until } from '../support/until';

describe('an untrusted workspace with only an Eidos script', () => {
  let editor;
  before(async () => {
    editor = await openEditor({ files: { 'twice.ts': script() }, trusted: false, typescript: true });
  });
  afterEach(function () {
    return editor.tidy(this.currentTest);
  });
  after(() => editor?.stop());

  it('marks a mistake as it is typed, links to its rule, and fixes it', async () => {
    const { page } = editor;
    await editor.openFile('twice.ts');
    await page.locator('.view-line', { hasText: 'funcName' }).click();
    for (const key of ['End', 'ArrowLeft', 'ArrowLeft', 'x']) await page.keyboard.press(key);
    await page.locator('.squiggly-error').waitFor();
    await editor.palette('View: Focus Problems (Errors, Warnings, Infos)');
    const row = page.locator('.markers-panel .monaco-list-row', { hasText: 'no function named "twicex"' });
    await row.getByText('function-not-found').click();
    await editor.webview().getByText('has no top-level function with the name').waitFor();
    await editor.screenshot('finding');

    await row.dblclick({ position: { x: 120, y: 8 } });
    const choice = page.locator('.action-widget').getByText('Change to "twice"');
    await until('the quick fix', async () => {
      await page.keyboard.press('Control+Period');
      return choice.waitFor({ timeout: 3000 }).then(
        () => true,
        () => false,
      );
    });
    await page.keyboard.press('Enter');
    await row.waitFor({ state: 'detached' });
    await page.locator('.view-line', { hasText: /funcName:\s'twice',/ }).waitFor();
  });

  it('writes a new script, and refuses a name that is taken', async () => {
    await editor.palette('Toolcrib: New Script');
    await editor.choose('PromptX tool');
    await editor.answer('Name of the new script', 'twice');
    await editor.page.getByText('twice.ts is already named "twice".').first().waitFor();
    await editor.answer('PromptX tool', 'greet');
    await editor.page.locator('.tab.active', { hasText: 'greet.tool.js' }).waitFor();
    assert.deepEqual(fs.readdirSync(path.join(editor.root, '.promptx/resource/tool/greet')), [
      'greet.manual.md',
      'greet.tool.js',
    ]);
  });
});
