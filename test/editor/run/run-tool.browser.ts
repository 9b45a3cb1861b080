import assert from 'node:assert/strict';
import { openEditor } from '../support/browser';
import { serveWorkspaceRegistry } from '../support/registry';
import { panelOf, runFromPalette, seeResult } from '../support/run-screens';
import { CASING_PACKAGE, DOUBLE_UDF, HEADLINE_TOOL, toolSource } from '../support/tools';
import { until } from '../support/until';

const FILES = {
  'headline.tool.js': HEADLINE_TOOL,
  'headline.manual.md': '# Writing headlines\n',
  'double.ts': DOUBLE_UDF,
  'invoice.tool.js': toolSource('invoice', 'throw new Error(`No such customer: <a href="#">Ada</a>`);', {
    description: 'Looks up an invoice',
  }),
  'crawl.tool.js': toolSource(
    'crawl',
    'console.log("Starting at the index"); context.onProgress({ step: 2, total: 5, message: "Reading pages" }); await new Promise(() => setInterval(() => {}, 1000));',
    { description: 'Reads every page of a site' },
  ),
  'weather.tool.js': toolSource('weather', 'return { keyLength: process.env.WEATHER_KEY.length };', {
    description: "Today's forecast",
    environment: {
      type: 'object',
      required: ['WEATHER_KEY'],
      properties: { WEATHER_KEY: { type: 'string', description: 'Your key for the service' } },
    },
  }),
};

describe('running a tool in the packaged extension', () => {
  let editor, registry;
  before(async () => {
    registry = await serveWorkspaceRegistry([CASING_PACKAGE]);
    editor = await openEditor({ files: { ...FILES, ...registry.files } });
  });
  afterEach(function () {
    return editor.tidy(this.currentTest);
  });
  after(() => Promise.all([editor?.stop(), registry.close()]));

  it('installs its package and shows the result, then runs an unsaved edit again from the CodeLens', async () => {
    await editor.showToolcrib();
    await editor.treeRow('Tools', 'headline').click();
    await editor.page.locator('.codelens-decoration').waitFor();
    await runFromPalette(editor, 'headline');
    const panel = await panelOf(editor, 'headline');
    await panel.getByLabel('text', { exact: true }).fill('tools that agents can trust today');
    await panel.getByLabel('maxWords').fill('five');
    await panel.getByText('Incorrect type. Expected "integer".').waitFor();
    await panel.getByLabel('maxWords').fill('5');
    await editor.press('Run', panel);
    await seeResult(editor, 'headline', /Succeeded.*headline: "Tools That Agents Can Trust"/);
    await panel.getByRole('log').getByText('Kept 5 words').waitFor();
    await editor.page.locator('.statusbar-item', { hasText: /Sandbox: (os|process)/ }).waitFor();
    await editor.treeRow('Tools', 'headline').locator('.monaco-tl-twistie').click();
    await editor.treeRow('Tools', 'title-casing').filter({ hasText: '1.2.0' }).waitFor();
    await editor.screenshot('result');

    await editor.page.locator('.view-line', { hasText: /async\sexecute/ }).click();
    await editor.page.keyboard.press('End');
    await editor.page.keyboard.insertText(' return text.toUpperCase() + maxWords;');
    await editor.page.keyboard.press('Control+Home');
    await editor.page.locator('.codelens-decoration a', { hasText: 'Run Again' }).click();
    await seeResult(editor, 'headline', /TOOLS THAT AGENTS CAN TRUST TODAY5/);
  });

  it('reinstalls packages', async () => {
    await editor.palette('Toolcrib: Reinstall Packages');
    await editor.choose('headline');
    await editor.notification('Reinstalled the packages of headline.').waitFor();
  });

  it('leads from an error to its line, and shows the message as text', async () => {
    await editor.showToolcrib();
    const row = editor.treeRow('Tools', 'invoice');
    await row.hover();
    await editor.press('Run Tool', row);
    await seeResult(editor, 'invoice', /TOOL_FAILED.*No such customer: <a href="#">Ada<\/a>/);
    await editor.screenshot('error');
    await editor.press('invoice.tool.js:6', editor.webview());
    await editor.page.locator('.statusbar-item', { hasText: 'Ln 6,' }).waitFor();
  });

  it('streams logs and progress, and cancels', async () => {
    await runFromPalette(editor, 'crawl');
    await seeResult(editor, 'crawl', /Reading pages \(2\/5\)/);
    await editor.webview().getByRole('log').getByText('Starting at the index').waitFor();
    await editor.screenshot('progress');
    await editor.press('Cancel', editor.webview());
    await seeResult(editor, 'crawl', /CANCELLED/);
  });

  it('asks for a missing secret in a masked box, and later changes it', async () => {
    await runFromPalette(editor, 'weather');
    await until('a password box', async () => (await editor.input.getAttribute('type')) === 'password');
    await editor.screenshot('secret');
    await editor.answer('WEATHER_KEY for weather', 'sunny-key');
    await seeResult(editor, 'weather', /keyLength: 9/);
    await editor.press('Share');

    await editor.palette('Toolcrib: Set Environment Variable');
    await editor.choose('weather');
    await editor.choice('WEATHER_KEY').waitFor();
    assert.doesNotMatch(
      await editor.page.locator('.quick-input-list').innerText(),
      /sunny-key|in secret storage|not set/,
    );
    await editor.screenshot('variables');
    await editor.choose('WEATHER_KEY');
    await editor.answer('WEATHER_KEY for weather', 'a-rainy-key');
    await editor.page.locator('.statusbar-item', { hasText: 'Updated WEATHER_KEY' }).waitFor();
    await editor.palette('Toolcrib: Run Again');
    await seeResult(editor, 'weather', /keyLength: 11/);
  });

  it('opens a manual', async () => {
    await editor.palette('View: Close All Editors');
    await editor.palette('Toolcrib: Open Manual');
    await editor.choose('headline');
    await editor.webview().getByRole('heading', { name: 'Writing headlines' }).waitFor();
  });
});
