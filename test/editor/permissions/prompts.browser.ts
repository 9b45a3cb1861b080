import assert from 'node:assert/strict';
import path from 'node:path';
import { Store } from '../../../src/store/store';
import { openEditor } from '../support/browser';
import { runFromPalette, seeResult } from '../support/run-screens';
import { toolSource } from '../support/tools';

const reading = (file) => `return require('fs').readFileSync(${file}, 'utf8');`;
const FILES = {
  'data/orders.csv': 'three orders',
  'orders.tool.js': `const fs = require('node:fs');

module.exports = {
  getMetadata: () => ({
    id: 'orders',
    description: 'Reads the order book',
  }),

  execute() {
    return fs.readFileSync('data/orders.csv', 'utf8');
  },
};
`,
  'show.tool.js': toolSource('show', reading('params.file'), {
    parameters: { required: ['file'], properties: { file: { type: 'string' } } },
  }),
  'report.tool.js': toolSource('report', reading('"data/orders.csv"'), {
    permissions: { read: ['data'], run: true },
  }),
};

describe('permissions in the packaged extension, at sandbox level "process"', () => {
  let editor;
  const storedReads = (name) =>
    new Store(editor.home).grants.get(path.join(editor.root, `${name}.tool.js`)).read;
  before(async () => {
    editor = await openEditor({ files: FILES, env: { TOOLCRIB_SANDBOX: 'process' } });
  });
  afterEach(function () {
    return editor.tidy(this.currentTest);
  });
  after(() => editor?.stop());

  it('allows what was denied, once or always, and revokes it', async () => {
    await editor.page.getByRole('tab', { name: 'Toolcrib' }).click();
    await editor.treeRow('Tools', 'orders').click();
    await editor.page.locator('.codelens-decoration').waitFor();
    await runFromPalette(editor, 'orders');
    await editor.notification('orders needs permission to read data/orders.csv.').waitFor();
    await editor.screenshot('denied');
    await editor.press('Allow and Run Again');
    await seeResult(editor, 'orders', /"three orders"/);
    assert.deepEqual(storedReads('orders'), []);

    await editor.palette('Toolcrib: Run Again');
    await seeResult(editor, 'orders', /PERMISSION_DENIED/);
    await editor.press('More Choices…');
    await editor.choice('Once: read the whole workspace').waitFor();
    await editor.screenshot('allow-choices');
    await editor.choose('Always: read data/');
    await seeResult(editor, 'orders', /"three orders"/);
    assert.deepEqual(storedReads('orders'), [path.join(editor.root, 'data')]);

    await editor.palette('Toolcrib: Manage Permissions');
    await editor.choose('orders');
    await editor.choice('Revoke: read data/').waitFor();
    await editor.screenshot('manage-permissions');
    await editor.choose('Revoke: read data/');
    await editor.choice('Revoke: read data/').waitFor({ state: 'hidden' });
    await editor.choice('Read a file…').waitFor();
    assert.deepEqual(storedReads('orders'), []);
  });

  it('grants a path that is picked, and not one that is typed', async () => {
    await runFromPalette(editor, 'show');
    await editor.choice('Pick a file to read…').waitFor();
    await editor.screenshot('path');
    await editor.answer('show: file', 'data/orders.csv');
    await seeResult(editor, 'show', /PERMISSION_DENIED/);

    await runFromPalette(editor, 'show');
    await editor.choose('file');
    await editor.choose('Pick a file to read…');
    await editor.choose('data');
    await editor.choose('orders.csv');
    await editor.choose('Run');
    await seeResult(editor, 'show', /"three orders"/);
    assert.deepEqual(storedReads('show'), []);
  });

  it('asks once for declared permissions, and warns that programs lift every wall', async () => {
    await runFromPalette(editor, 'report');
    assert.match(await editor.dialog.innerText(), /read data.*start programs.*lifts every wall/s);
    await editor.screenshot('declared');
    await editor.press('Always Allow');
    await seeResult(editor, 'report', /"three orders"/);
    assert.deepEqual(storedReads('report'), [path.join(editor.root, 'data')]);
  });

  it('explains the level from the status bar', async () => {
    await editor.page.locator('.statusbar-item', { hasText: 'Sandbox: process' }).click();
    assert.match(await editor.dialog.innerText(), /not a determined script.*TOOLCRIB_SANDBOX/s);
    await editor.screenshot('check-sandbox');
  });
});
