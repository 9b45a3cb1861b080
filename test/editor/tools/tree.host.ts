import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { makeFolder, writeFiles } from '../../support/folders';
import { addFolder, extension, removeFolders, treeLines, typeInto } from '../support/host';
import { DOUBLE_UDF, HEADLINE_TOOL, toolSource } from '../support/tools';
import { eventually } from '../support/until';

describe('the Tools view', () => {
  let roots;
  const shows = (lines) =>
    eventually(async () => assert.deepEqual(await treeLines((await extension()).features.tools), lines));
  const tool = (name) => ({ [`${name}.tool.js`]: toolSource(name, 'return 1;') });
  afterEach(() => removeFolders(...roots));

  it('lists scripts by kind, with their manual and packages', async () => {
    roots = [
      await addFolder({
        'headline.tool.js': HEADLINE_TOOL,
        'headline.manual.md': '# Headline',
        'double.ts': DOUBLE_UDF,
      }),
    ];
    await shows([
      'Tools (1)',
      '  headline (Turns text into a headline)',
      '    Manual (headline.manual.md)',
      '    title-casing (^1.0.0, installed on first run)',
      'SQL Functions (1)',
      '  double',
    ]);
  });

  it("shows each tool's cost in tokens, and their sum", async () => {
    const wordy = toolSource('wordy', 'return 1;', { description: 'Says many words. '.repeat(100) });
    roots = [await addFolder({ ...tool('terse'), 'wordy.tool.js': wordy })];
    const { tools } = (await extension()).features;
    const cost = (row) => Number(/~(\d+) tokens/.exec(tools.getTreeItem(row).description)[1]);
    await eventually(async () => {
      const [group] = await tools.getChildren();
      const [least, most] = group.children.map(cost);
      assert.ok(least > 10 && least < 40 && most > 350 && most < 500, `${least}, ${most}`);
      assert.equal(cost(group), least + most);
    });
  });

  it('follows unsaved edits, and files and folders that come and go', async () => {
    const [root] = (roots = [await addFolder(tool('one'))]);
    await typeInto(path.join(root, 'one.tool.js'), toolSource('renamed', 'return 1;'));
    await shows(['Tools (1)', '  renamed']);
    // The editor starts watching a new folder some time after it is added, so write until it notices.
    await eventually(async () => {
      writeFiles(path.join(root, '我的 工具'), tool('two'));
      assert.deepEqual(await treeLines((await extension()).features.tools), [
        'Tools (2)',
        '  renamed',
        '  two',
      ]);
    });
    fs.rmSync(path.join(root, '我的 工具'), { recursive: true });
    await shows(['Tools (1)', '  renamed']);
  });

  it("groups several folders, and lists the user's tool folder once", async () => {
    const setFolders = (value) =>
      vscode.workspace.getConfiguration().update('toolcrib.toolFolders', value, true);
    roots = [await addFolder(tool('one'), 'First'), await addFolder(tool('two'), 'Second')];
    const grouped = ['First', '  Tools (1)', '    one', 'Second', '  Tools (1)', '    two'];
    await shows(grouped);
    try {
      await setFolders([makeFolder(tool('mine'))]);
      await shows(['empty', '  Tools (1)', '    mine', ...grouped]);
    } finally {
      await setFolders(undefined);
    }
    await shows(grouped);
  });

  it('ignores tool folders that a workspace sets', async () => {
    const settings = JSON.stringify({ 'toolcrib.toolFolders': [makeFolder(tool('outside'))] });
    const [root] = (roots = [await addFolder({ ...tool('one'), '.vscode/settings.json': settings })]);
    assert.deepEqual(
      vscode.workspace.getConfiguration('toolcrib', vscode.Uri.file(root)).get('toolFolders'),
      [],
    );
    await shows(['Tools (1)', '  one']);
  });
});
