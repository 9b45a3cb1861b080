import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import JSZip from 'jszip';
import { openEditor } from '../support/browser';
import { toolSource } from '../support/tools';
import { until } from '../support/until';

const LEFT_OVER = {
  for: ['ping.tool.js'],
  dependencies: { leaf: { range: '^1.0.0', version: '1.0.0' } },
  packages: { 'leaf@1.0.0': { integrity: 'sha512-AAAA' } },
};

describe('sharing tools from the packaged extension', () => {
  let editor;
  const read = (name) => fs.readFileSync(path.join(editor.root, name));
  before(async () => {
    editor = await openEditor({
      files: {
        'ping.tool.js': toolSource('ping', 'return 1;', { permissions: { net: ['example.com'] } }),
        'toolcrib.lock': JSON.stringify({ version: 1, entries: [LEFT_OVER] }),
      },
    });
    await editor.startToolcrib();
  });
  afterEach(function () {
    return editor.tidy(this.currentTest);
  });
  after(() => editor?.stop());

  it('marks a stale lock, and its quick fix locks again', async () => {
    await editor.openFile('ping.tool.js');
    const mark = editor.page.locator('.squiggly-error');
    await mark.waitFor();
    await editor.palette('Go to Next Problem (Error, Warning, Info)');
    await editor.palette('Auto Fix...');
    await until('a new lock', () => JSON.parse(read('toolcrib.lock').toString()).entries.length === 0);
    await mark.waitFor({ state: 'detached' });
  });

  it('packs the chosen tools, and shows their permissions', async () => {
    await editor.palette('Toolcrib: Pack Tools');
    await editor.choice('ping').waitFor();
    await editor.press('OK');
    await editor.choose('MCP bundle');
    await editor.answer('The name of the pack', 'pings');
    await until('the save dialog', async () => (await editor.input.inputValue()).endsWith('pings.mcpb'));
    await editor.press('OK');
    await editor.page.getByText('ping: connect to example.com').waitFor();
    await editor.screenshot('packed');
    const zip = await JSZip.loadAsync(read('pings.mcpb'));
    assert.equal(JSON.parse(await zip.file('manifest.json').async('string')).tools[0].name, 'ping');
    assert.ok(zip.file('dist/pack-main.js'));
  });
});
