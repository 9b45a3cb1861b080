import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { connect, textOf } from '../../mcp/client';
import { openEditor } from '../support/browser';
import { panelOf, seeResult } from '../support/run-screens';
import { toolSource } from '../support/tools';
import { until } from '../support/until';

const INITIALS = `module.exports = {
  getMetadata: () => ({ id: 'initials', description: "Gives a name's initials" }),
  getSchema: () => ({
    type: 'object',
    properties: { name: { type: 'string', description: 'A full name' } },
  }),
  execute({ name }) {
    const words = name.split(' ');
    return words.map((word) => word[0].toUpperCase()).join('');
  },
};
`;
const FILES = {
  'initials.tool.js': INITIALS,
  'login.tool.js': toolSource('login', 'return params.password.length;', {
    description: 'Signs in',
    parameters: { properties: { password: { type: 'string', description: 'The password' } } },
  }),
};

describe('the Calls view', () => {
  let editor, agent;
  const rows = () => editor.page.getByRole('tree', { name: 'Calls' }).getByRole('treeitem');
  async function act(row, button) {
    await row.hover();
    await editor.press(button, row);
  }

  before(async () => {
    editor = await openEditor({ files: FILES });
    agent = await connect(editor.root, editor.home);
  });
  afterEach(function () {
    return editor.tidy(this.currentTest);
  });
  after(() => Promise.all([agent?.client.close(), editor?.stop()]));

  it("shows an agent's failing call, which is debugged, and becomes a case that passes after the fix", async () => {
    await editor.showToolcrib();
    await editor.page.getByText('Calls from agents, and your own runs, appear here.').waitFor();
    await editor
      .treeRow('Tools', 'initials')
      .filter({ hasText: /~\d+ tokens/ })
      .waitFor();
    assert.equal(textOf(await agent.call('initials', { name: 'red fox' })), 'RF');
    assert.equal((await agent.call('initials', { name: 'red  fox' })).isError, true);
    const failed = rows().filter({ hasText: 'TOOL_FAILED · test' });
    await failed.locator('.codicon-error').waitFor();

    await editor.openFile('initials.tool.js');
    await editor.page.locator('.view-line', { hasText: 'words.map' }).click({ position: { x: 30, y: 5 } });
    await editor.page.keyboard.press('F9');
    await failed.locator('.label-name').click();
    await seeResult(editor, 'initials', /TOOL_FAILED.*toUpperCase/);
    const panel = await panelOf(editor, 'initials');
    assert.equal(await panel.getByLabel('name', { exact: true }).inputValue(), 'red  fox');
    await editor.screenshot('calls');

    await act(failed, 'Debug Call');
    const variables = editor.page.getByRole('tree', { name: 'Debug Variables' });
    await variables.getByRole('treeitem', { name: /^words, value \(3\) \['red', '', 'fox'\]/ }).waitFor();
    await editor.page.keyboard.press('F5');
    await editor.page.locator('.debug-toolbar').waitFor({ state: 'hidden' });

    await editor.showToolcrib();
    await rows().filter({ hasText: 'TOOL_FAILED · editor' }).waitFor();
    await act(failed, 'Save Call as Case');
    await editor.choose('It should succeed');
    await editor.answer('Save as a case of initials', 'two spaces');
    await editor.notification('Saved "two spaces"').waitFor();
    const { cases } = JSON.parse(fs.readFileSync(path.join(editor.root, 'initials.tool.cases.json'), 'utf8'));
    assert.deepEqual(cases[0].params, { name: 'red  fox' });
    await editor.palette('Testing: Focus on Test Explorer View');
    await editor.palette('Test: Run All Tests');
    await editor.page.locator('.result-summary', { hasText: '0/1' }).waitFor();

    fs.writeFileSync(path.join(editor.root, 'initials.tool.js'), INITIALS.replace("' ')", '/ +/)'));
    await editor.palette('Test: Run All Tests');
    await editor.page.locator('.result-summary', { hasText: '1/1' }).waitFor();

    await editor.showToolcrib();
    await act(failed, 'Repeat Call');
    await seeResult(editor, 'initials', /Succeeded.*RF/);
  });

  it('repeats no call whose secret was masked, and filters and clears the list', async () => {
    await editor.showToolcrib();
    await agent.call('login', { password: 'open-sesame' });
    await agent.call('logon', {});
    await editor.treeRow('Calls', 'logon').waitFor();
    await act(editor.treeRow('Calls', 'login'), 'Repeat Call');
    await editor.notification('The call log keeps no secret').waitFor();
    const panel = await panelOf(editor, 'login');
    assert.equal(await panel.getByLabel('password', { exact: true }).inputValue(), '');

    await editor.palette('Toolcrib: Show Only Failed Calls');
    await editor.treeRow('Calls', 'login').waitFor({ state: 'hidden' });
    await editor.treeRow('Calls', 'logon').click();
    await editor.page.locator('.view-line', { hasText: 'NOT_FOUND' }).waitFor();
    await editor.palette('Toolcrib: Clear Call Log');
    await editor.press('Clear', editor.dialog);
    await editor.page.getByText('No logged call has failed.').waitFor();
    await until('an empty log', () => fs.readdirSync(path.join(editor.home, 'calls')).length === 0);
  });
});
