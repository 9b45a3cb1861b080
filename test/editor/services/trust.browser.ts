import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { openEditor } from '../support/browser';
import { toolSource } from '../support/tools';

describe('an untrusted workspace without scripts, of a PromptX user', () => {
  let editor;
  before(async () => {
    const userFiles = { '.promptx/resource/tool/mine/mine.tool.js': toolSource('mine', 'return 1;') };
    editor = await openEditor({ files: { 'notes.txt': '' }, userFiles, trusted: false });
  });
  afterEach(function () {
    return editor.tidy(this.currentTest);
  });
  after(() => editor?.stop());

  it("welcomes, and offers the user's PromptX tools", async () => {
    await editor.showToolcrib();
    await editor.page.getByText('No scripts here yet.').waitFor();
    await editor.notification('You have PromptX tools').waitFor();
    await editor.screenshot('welcome');
    await editor.press('Add Folder');
    await editor.treeRow('Tools', 'mine').waitFor();
  });

  it('lists scripts, and neither runs nor installs', async () => {
    fs.writeFileSync(path.join(editor.root, 'new.tool.js'), toolSource('new', 'return 1;'));
    await editor.showToolcrib();
    await editor.treeRow('Tools', 'new').waitFor();
    for (const command of ['Toolcrib: Run Tool', 'Toolcrib: Reinstall Packages']) {
      await editor.palette('Notifications: Clear All Notifications');
      await editor.palette(command);
      await editor.notification('that you have not trusted').waitFor();
      assert.equal(await editor.input.isVisible(), false);
    }
    await editor.screenshot('untrusted');
  });
});
