import assert from 'node:assert/strict';
import fs from 'node:fs';
import { findProgram } from '../../scripts/setup/commands';
import { openEditor } from '../editor/support/browser';
import { serveWorkspaceRegistry } from '../editor/support/registry';
import { panelOf, runFromPalette, seeResult } from '../editor/support/run-screens';
import { makeFolder } from '../support/folders';
import { FILES, PACKAGES } from './samples';

describe('The .vsix', () => {
  let editor, registry;
  after(() => Promise.all([editor?.stop(), registry?.close()]));

  it('is 8 MB at most', () => assert.ok(fs.statSync(process.env.TOOLCRIB_TEST_VSIX).size <= 8e6));

  it('runs a tool with a package, a zod tool and a query with a UDF, with no Node on PATH', async () => {
    const PATH = makeFolder();
    // Debian's Chromium starts through a shell script, so all the rest of its folder stays.
    const folder = require('node:path').dirname(findProgram('chromium'));
    for (const name of fs
      .readdirSync(folder)
      .filter((program) => !/^(node|npm|npx|pnpm|corepack)/.test(program))) {
      fs.symlinkSync(`${folder}/${name}`, `${PATH}/${name}`);
    }
    registry = await serveWorkspaceRegistry(PACKAGES);
    editor = await openEditor({
      files: { ...FILES, ...registry.files, 'query.sqlnb': 'select triple(14);\n' },
      env: { PATH },
    });
    await runFromPalette(editor, 'shout');
    await seeResult(editor, 'shout', /PACKED/);

    await editor.palette('View: Close All Editors');
    await runFromPalette(editor, 'repeat');
    await editor.press('Run', await panelOf(editor, 'repeat'));
    await seeResult(editor, 'repeat', /hohoho/);

    await editor.palette('View: Close All Editors');
    await editor.openFile('query.sqlnb');
    await editor.page.locator('.cell-editor-container .view-line').first().waitFor();
    await editor.page.locator('.notebook-toolbar-container').getByText('Run All').first().click();
    await editor.webview().getByRole('gridcell', { name: '42', exact: true }).waitFor();
  });
});
