import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { openEditor } from '../support/browser';
import { panelOf, seeResult } from '../support/run-screens';

describe('the walkthrough', () => {
  let editor;
  const client = new Client({ name: 'newcomer', version: '1' });
  before(async () => (editor = await openEditor({ files: { '.gitignore': '' } })));
  afterEach(function () {
    return editor.tidy(this.currentTest);
  });
  after(() => Promise.all([client.close(), editor?.stop()]));

  it('leads from an empty folder to a tool with a passing case that an agent can call', async () => {
    const { page } = editor;
    const step = (id) => page.locator(`.getting-started-step[data-step-id$="#${id}"]`);
    const done = (id) => step(id).locator('.codicon.complete').waitFor();
    async function follow(id, button) {
      await step(id).locator('.step-title').click();
      await editor.press(button, step(id));
    }
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.getByRole('tab', { name: 'Toolcrib' }).click();
    await page.locator('.sidebar .welcome-view').getByRole('button', { name: 'New Script' }).waitFor();
    await page.locator('.monaco-link', { hasText: 'walkthrough' }).click();
    await step('create').waitFor();
    await editor.screenshot('walkthrough');

    await follow('create', 'New Script');
    await editor.choice('PromptX tool').waitFor();
    await page.keyboard.press('Escape');
    await follow('test', 'Run All Tests');
    await follow('create', 'New Script');
    await editor.choice('PromptX tool').waitFor();
    assert.equal(await page.locator('.getting-started-step .codicon.complete').count(), 0);
    await editor.choose('PromptX tool');
    await editor.answer('Name of the new script', 'greet');
    await editor.treeRow('Tools', 'greet').waitFor();
    await page.locator('.tab', { hasText: 'greet.tool.js' }).waitFor();
    await done('create');

    await follow('run', 'Run Tool');
    await editor.choose('greet');
    const panel = await panelOf(editor, 'greet');
    await panel.getByLabel('name').fill('Ada');
    await page.keyboard.press('Enter');
    await seeResult(editor, 'greet', /Hello, Ada!/);
    await done('run');

    await editor.press('Save as Case', panel);
    await editor.answer('Save as a case of greet', 'greets Ada');
    await editor.notification('Saved "greets Ada"').waitFor();
    await done('case');

    await follow('test', 'Show the Test Explorer');
    const explorer = page.locator('.sidebar .monaco-list-row:visible', { hasText: 'greet' });
    await explorer.first().waitFor();
    await editor.press('Run All Tests', step('test'));
    await explorer.locator('.codicon-testing-passed-icon').first().waitFor();
    await done('test');

    await follow('agent', 'Copy MCP Configuration');
    await editor.notification('Copied the MCP configuration').waitFor();
    await done('agent');
    await editor.screenshot('walkthrough-done');
    const { toolcrib } = JSON.parse(await page.evaluate(() => navigator.clipboard.readText())).mcpServers;
    const env = { HOME: editor.profile, TOOLCRIB_HOME: editor.home };
    await client.connect(new StdioClientTransport({ ...toolcrib, env }));
    const { content } = await client.callTool({ name: 'greet', arguments: { name: 'agent' } });
    assert.match(content[0].text, /Hello, agent!/);
  });
});
