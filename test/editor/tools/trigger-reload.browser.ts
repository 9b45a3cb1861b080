import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { script } from '../../sql/setup';
import { openEditor } from '../support/browser';

const INBOX = script(
  'trigger',
  { name: 'inbox', files: '*.txt' },
  'export function main({ file }) { throw new Error(`Saw ${file}`); }',
);

describe('A trigger that is switched on, in the packaged extension', () => {
  let editor;
  before(async () => {
    editor = await openEditor({ files: { 'inbox.js': INBOX } });
  });
  afterEach(function () {
    return editor.tidy(this.currentTest);
  });
  after(() => editor?.stop());

  it('fires after a reload, though no script or view is opened', async () => {
    const { page } = editor;
    await editor.showToolcrib();
    const row = page.getByRole('treeitem', { name: /^inbox, / });
    await row.hover();
    await row.getByRole('button', { name: 'Switch Trigger On' }).click();
    await row.filter({ hasText: 'switched on' }).waitFor();
    await page.getByRole('tab', { name: /^Explorer/ }).click();
    await row.waitFor({ state: 'hidden' });
    await Promise.all([page.waitForEvent('load'), editor.palette('Developer: Reload Window')]);

    // Nothing shows when it is watching again, and a file that is there by then fires nothing.
    const writer = setInterval(() => fs.appendFileSync(path.join(editor.root, 'late.txt'), '.'), 1000);
    try {
      assert.match(await editor.notification('Saw ').innerText({ timeout: 60_000 }), /Saw late\.txt/);
    } finally {
      clearInterval(writer);
    }
    assert.equal(await row.isVisible(), false);
  });
});
