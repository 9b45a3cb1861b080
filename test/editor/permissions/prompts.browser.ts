import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { Store } from '../../../src/store/store';
import { openEditor } from '../support/browser';
import { panelOf, runFromPalette, seeResult } from '../support/run-screens';
import { toolSource } from '../support/tools';
import { until } from '../support/until';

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
  'ping.tool.js': toolSource('ping', 'return (await fetch(params.url)).text();', {
    parameters: { required: ['url'], properties: { url: { type: 'string' } } },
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
    await seeResult(editor, 'orders', /did not let it: read data\/orders\.csv/);
    await editor.screenshot('denied');
    await editor.press('Allow and Run Again', editor.webview());
    await seeResult(editor, 'orders', /three orders/);
    assert.deepEqual(storedReads('orders'), []);

    await editor.palette('Toolcrib: Run Again');
    await seeResult(editor, 'orders', /PERMISSION_DENIED/);
    await editor.press('More Choices…', editor.webview());
    await editor.choice('Once: read the whole workspace').waitFor();
    await editor.screenshot('allow-choices');
    await editor.choose('Always: read data/');
    await seeResult(editor, 'orders', /three orders/);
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
    const panel = await panelOf(editor, 'show');
    await panel.getByRole('textbox', { name: 'file' }).fill('data/orders.csv');
    await editor.press('Run', panel);
    await seeResult(editor, 'show', /PERMISSION_DENIED/);

    await editor.press('Pick a path for file', panel);
    await editor.choose('A file to read…');
    await editor.choose('data');
    await editor.choose('orders.csv');
    await until('the path', async () => path.isAbsolute(await panel.getByRole('textbox').inputValue()));
    await editor.press('Run', panel);
    await seeResult(editor, 'show', /three orders/);
    assert.deepEqual(storedReads('show'), []);
  });

  it('allows one host and port, and asks before a save may connect', async () => {
    const server = http.createServer((_request, response) => response.end('pong')).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const address = `127.0.0.1:${server.address().port}`;
    try {
      await runFromPalette(editor, 'ping');
      const panel = await panelOf(editor, 'ping');
      await panel.getByLabel('url').fill(`http://${address}/`);
      await editor.press('Run', panel);
      await editor.press('More Choices…', panel);
      await editor.choice('Always: connect to 127.0.0.1').waitFor();
      await editor.choose(`Always: connect to ${address}`);
      await seeResult(editor, 'ping', /pong/);
      assert.deepEqual(new Store(editor.home).grants.get(path.join(editor.root, 'ping.tool.js')).net, [
        address,
      ]);

      await panel.getByLabel('Dry run').check();
      await editor.press('Run', panel);
      await seeResult(editor, 'ping', /PERMISSION_DENIED.*Dry run.*A dry run may not/);
      assert.equal(await panel.getByRole('button', { name: 'Allow and Run Again' }).count(), 0);
      await panel.getByLabel('Dry run').uncheck();

      await panel.getByLabel('Run on save').click();
      assert.match(await editor.dialog.innerText(), /Run ping at every save.*connect to 127/s);
      await editor.press('Cancel', editor.dialog);
      await until('the switch to go off', async () => !(await panel.getByLabel('Run on save').isChecked()));

      await editor.press('Variables and Permissions 1', panel);
      await editor.press('Manage Permissions…', panel);
      await editor.choose('Connect to a host…');
      await editor.answer('The host to allow', 'https://example.test/a');
      await editor.page.locator('.quick-input-message', { hasText: 'Name the host alone' }).waitFor();
      await editor.answer('Name the host alone', '*.example.test');
      await editor.choice('Revoke: connect to any public host under example.test').waitFor();
      await editor.page.keyboard.press('Escape');
      await panel.getByText('connect to any public host under example.test').waitFor();
    } finally {
      server.closeAllConnections();
      server.close();
    }
  });

  it('asks once for declared permissions, and warns that programs lift every wall', async () => {
    await runFromPalette(editor, 'report');
    assert.match(await editor.dialog.innerText(), /read data.*start programs.*lifts every wall/s);
    await editor.screenshot('declared');
    await editor.press('Always Allow');
    await seeResult(editor, 'report', /three orders/);
    assert.deepEqual(storedReads('report'), [path.join(editor.root, 'data')]);
  });

  it('explains the level from the status bar', async () => {
    await editor.page.locator('.statusbar-item', { hasText: 'Sandbox: process' }).click();
    assert.match(await editor.dialog.innerText(), /not a determined script.*TOOLCRIB_SANDBOX/s);
    await editor.screenshot('check-sandbox');
    await editor.press('Try Each Wall', editor.dialog);
    const report = editor.page.locator('.view-lines', { hasText: /stopped\s+Read\sa\sfile\soutside/ });
    await report.waitFor({ timeout: 180_000 });
    assert.match(await report.innerText(), /Level\sprocess/);
    assert.doesNotMatch(await report.innerText(), /^!/m);
  });
});
