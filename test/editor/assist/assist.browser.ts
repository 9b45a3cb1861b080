import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Installer } from '../../../src/packages/installer';
import { Store } from '../../../src/store/store';
import { eidos, promptx } from '../../language/assist/sources';
import { makeFolder } from '../../support/folders';
import { startRegistry } from '../../support/registry';
import { openEditor } from '../support/browser';
import { eventually, PATIENCE_MS, until } from '../support/until';

const FILES = {
  'forecast.tool.js': promptx('').replace(', such as 北京 🌏', ''),
  'outlook.ts': eidos('export function forecast(input) {\n  return input.city + eidos + missing;\n}').replace(
    "name: 'forecast'",
    "name: 'outlook'",
  ),
  'notes.manual.md': 'Call @tool://outlook first.\n',
  'sales.sqlnb': '-- database: ./shop.db\n-- %% [markdown]\n-- # Sales\n-- %%\nselect 42 from sales;\n',
};
const SETTINGS = {
  'workbench.editorAssociations': { '*.sqlnb': 'default' },
  'editor.wordBasedSuggestions': 'off',
};

describe('types and completion in the packaged extension', () => {
  let editor, page;
  before(async () => {
    editor = await openEditor({ files: FILES, settings: SETTINGS, typescript: true });
    ({ page } = editor);
  });
  afterEach(function () {
    return editor.tidy(this.currentTest);
  });
  after(() => editor?.stop());

  const code = () => page.locator('.editor-group-container.active .view-lines').first();
  const piece = (text) => code().locator('span > span', { hasText: text }).first();
  const colourOf = (text) => piece(text).evaluate((span) => span.className.match(/mtk\d+/)[0]);

  /** Asks again, since the prompt drops what is typed before it is ready. */
  function goTo(line, column) {
    return eventually(async () => {
      await page.keyboard.press('F1');
      await editor.input.fill(`:${line}:${column}`, { timeout: 5000 });
      const row = page.locator('.quick-input-list .monaco-list-row', { hasText: `line ${line}` });
      await row.waitFor({ timeout: 5000 });
      await editor.input.press('Enter');
      await page.getByText(`Ln ${line}, Col ${column}`).waitFor({ timeout: 5000 });
      await page.locator('.editor-group-container.active .monaco-editor.focused').waitFor({ timeout: 5000 });
    });
  }

  /** Asks again while the TypeScript server is still loading, which is the slowest wait here. */
  function suggests(expected) {
    const labels = page.locator('.suggest-widget.visible .monaco-list-row .label-name');
    return eventually(async () => {
      await page.keyboard.press('Escape');
      await page.keyboard.press('Control+Space');
      await labels.first().waitFor({ timeout: 5000 });
      assert.deepEqual((await labels.allInnerTexts()).slice(0, expected.length), expected);
    }, 2 * PATIENCE_MS);
  }

  it('completes `params.` from the schema', async () => {
    await editor.openFile('forecast.tool.js');
    await goTo(14, 5);
    await page.keyboard.type('params.');
    await suggests(['city', 'days', 'units?']);
    await page.locator('.suggest-widget', { hasText: '(property) city: string' }).waitFor();
    await editor.screenshot('params');
    await page.keyboard.press('Enter');
    await code().getByText('params.city').waitFor();
  });

  it('completes and explains metadata', async () => {
    await editor.openFile('forecast.tool.js');
    await goTo(7, 14);
    await page.keyboard.type(" format: 'date");
    await suggests(['date', 'date-time']);
    await page.keyboard.press('Enter');
    await page.keyboard.press('ArrowRight');
    await page.keyboard.type(',');
    await code().getByText("format: 'date', type").waitFor();
    await goTo(3, 31);
    await editor.palette('Show or Focus Hover');
    await page.locator('.monaco-hover', { hasText: /next\srun\sinstalls\sclouds/ }).waitFor();
    assert.notEqual(await colourOf('@manual://'), await colourOf('^1.0.0'));
  });

  it("shows an installed package's version and types", async () => {
    const files = { 'index.js': '', 'index.d.ts': 'export function cover(): number;' };
    const registry = await startRegistry([{ name: 'clouds', version: '1.4.0', files }]);
    const env = { HOME: makeFolder({ '.npmrc': `registry=${registry.url}\n` }) };
    const installer = new Installer(new Store(editor.home), { env });
    const key = path.join(editor.root, 'forecast.tool.js');
    await installer
      .ensure({ name: 'forecast', key, workspace: editor.root, dependencies: { clouds: '^1.0.0' } })
      .finally(() => Promise.all([installer.dispose(), registry.close()]));
    await editor.openFile('forecast.tool.js');
    await goTo(3, 32);
    await editor.palette('Show or Focus Hover');
    await page.locator('.monaco-hover', { hasText: /clouds\s1\.4\.0\sis\sinstalled/ }).waitFor();
    await page.keyboard.press('Escape');
    await goTo(14, 5);
    await page.keyboard.press('End');
    await page.keyboard.insertText("; (await loadModule('clouds')).");
    await suggests(['cover']);
    await page.keyboard.press('Enter');
    await code().getByText(')).cover').waitFor();
  });

  it("follows a manual's link, and marks only what is really unknown", async () => {
    await editor.openFile('notes.manual.md');
    await code().locator('.detected-link').first().waitFor();
    await goTo(1, 10);
    await editor.palette('Open Link');
    await page.locator('.tab.active', { hasText: 'outlook.ts' }).waitFor();
    await editor.palette('Problems: Focus on Problems View');
    const problems = page.locator('.markers-panel .monaco-list-row', { hasText: /ts\d{4}/ });
    await eventually(async () =>
      assert.match((await problems.allInnerTexts()).join('|'), /^[^|]*'missing'[^|]*$/),
    );
  });

  it('renames a function from its funcName', async () => {
    await editor.openFile('outlook.ts');
    await goTo(3, 16);
    await page.keyboard.press('F2');
    await page.locator('.rename-box input:visible').fill('predict');
    await page.keyboard.press('Enter');
    await code().getByText('function predict(').waitFor();
    await code().getByText("funcName: 'predict'").waitFor();
  });

  it('colours a notebook as text, and writes declarations on command', async () => {
    await editor.openFile('sales.sqlnb');
    await eventually(async () => {
      const colours = await Promise.all(['%%', './shop.db', 'select', '42'].map(colourOf));
      assert.equal(new Set(colours).size, colours.length);
    });
    const file = path.join(editor.root, 'toolcrib-env.d.ts');
    assert.equal(fs.existsSync(file), false);
    await editor.palette('Toolcrib: Write Type Declarations');
    await editor.notification('Wrote toolcrib-env.d.ts').waitFor();
    await until('the declarations', () => /"outlook": \{/.test(fs.readFileSync(file, 'utf8')));
  });
});
