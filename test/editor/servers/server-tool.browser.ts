import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { installSdk, sdkServer } from '../../servers/setup';
import { openEditor } from '../support/browser';
import { panelOf, seeResult } from '../support/run-screens';
import { until } from '../support/until';

const FILES = {
  'tally.ts': sdkServer(),
  '.vscode/mcp.json': JSON.stringify({
    servers: { notes: { command: 'python3', args: ['notes.py'], env: { TOKEN: 'hunter2' } } },
  }),
};

describe('a TypeScript MCP server in the packaged extension', () => {
  let editor;
  before(async () => {
    editor = await openEditor({ files: FILES });
    installSdk(editor.root);
  });
  afterEach(function () {
    return editor.tidy(this.currentTest);
  });
  after(() => editor?.stop());

  const lens = (title) => editor.page.locator('.codelens-decoration a', { hasText: title });
  const saved = (file) => JSON.parse(fs.readFileSync(path.join(editor.root, file), 'utf8'));

  it('is offered, like the servers of mcp.json, whose values stay out', async () => {
    await editor.press('Add Servers', editor.notification('.vscode/mcp.json has MCP servers: notes'));
    await editor.choice('notes').waitFor();
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await editor.notification('were not copied').waitFor();
    await editor.openFile('tally.ts');
    await lens('Add to Toolcrib').click();
    await until('the entry', () =>
      fs.readFileSync(path.join(editor.root, 'toolcrib.json'), 'utf8').includes('tally'),
    );
    assert.deepEqual(saved('toolcrib.json').servers, {
      notes: { command: 'python3', args: ['notes.py'], env: { TOKEN: '' } },
      tally: { file: 'tally.ts' },
    });
  });

  it('gets a CodeLens, a row, a form and a saved case, and keeps its state', async () => {
    await editor.showToolcrib();
    await editor.openFile('tally.ts');
    await lens('Run').click();
    const panel = await panelOf(editor, 'tally/add');
    await editor.treeRow('Tools', 'tally/add').waitFor();
    await panel.getByLabel('amount', { exact: true }).fill('2');
    await editor.press('Run', panel);
    await seeResult(editor, 'tally/add', /Succeeded.*Total: 2/);
    await editor.press('Save as Case', panel);
    await editor.answer('Save as a case of tally/add', 'two');
    await editor.notification('Saved "two" in toolcrib.tally.add.cases.json').waitFor();
    assert.deepEqual(saved('toolcrib.tally.add.cases.json').cases[0].expect.value.structuredContent, {
      total: 2,
    });
    await editor.press('Run', panel);
    await seeResult(editor, 'tally/add', /Succeeded.*Total: 4/);
    await editor.screenshot('server');
  });

  it("stops at a breakpoint in the tool's handler", async () => {
    const { page } = editor;
    await page.locator('.view-line', { hasText: /total\s\+=/ }).click({ position: { x: 60, y: 5 } });
    await editor.palette('Debug: Toggle Breakpoint');
    await page.locator('.codicon-debug-breakpoint').first().waitFor();
    await lens('Debug').click();
    await page.locator('.stack-frame', { hasText: /tally\.ts17:/ }).waitFor();
    await editor.palette('Debug: Continue');
    await page.locator('.debug-toolbar').waitFor({ state: 'hidden' });
    await seeResult(editor, 'tally/add', /Succeeded.*Total: 2/);
  });
});
