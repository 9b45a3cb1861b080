import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { openAgentSession } from '../../../src/sessions/agent';
import { openSessions } from '../../../src/workspace';
import { findSessions } from '../../../src/sessions/control/client';
import { serve, sessionFolders, sh } from '../../sessions/setup';
import { makeFolder } from '../../support/folders';
import { toolWith } from '../../support/sandbox';
import { openEditor } from '../support/browser';
import { eventually } from '../support/until';

const PICTURE = fs.readFileSync(path.join(__dirname, '../../../media/icon.png'), 'base64');

describe('the Sessions view', () => {
  let editor, page, remote;
  const row = (label) => editor.treeRow('Sessions', label);
  const seeInEditor = (text) => page.locator('.editor-instance .view-lines', { hasText: text }).waitFor();
  // A row's buttons show only under the mouse, and rows move as the view updates.
  const click = (label, button) =>
    eventually(async () => {
      await row(label).hover();
      await row(label).getByRole('button', { name: button, exact: true }).click({ timeout: 3000 });
    });
  async function connect(place, name) {
    await editor.palette('Toolcrib: Connect Session');
    await editor.choose(place);
    if (place.includes('remote')) await editor.answer('The token of', remote.options.bearerToken);
    await editor.answer('A name for the session', name);
    await editor.choice('filesystem').waitFor();
    await editor.press('OK');
    if (!place.includes('remote')) await editor.answer('The hosts that it may reach', 'localhost:3000');
    await row(name).waitFor();
  }
  async function runCommand(session, command) {
    await click(session, 'Run Tool in Session');
    await editor.choose('run_shell_command');
    await editor.answer('run_shell_command: command', command);
  }
  /** Connects a session on this machine whose folder holds answer.txt. */
  async function connectWithFile(name) {
    await connect('On this machine', name);
    await runCommand(name, 'echo $((6 * 7)) | tee answer.txt');
    await seeInEditor('42');
    await row('answer.txt').waitFor();
  }
  async function release(name) {
    await click(name, 'Release Session');
    await editor.press('Release', editor.dialog);
    await row(name).waitFor({ state: 'detached' });
  }

  before(async () => {
    remote = await serve(makeFolder(), []);
    const picture = toolWith(
      `return { content: [{ type: 'image', mimeType: 'image/png', data: '${PICTURE}' }] };`,
    );
    editor = await openEditor({
      files: { 'picture.tool.js': picture, 'brief.txt': 'from the project' },
      settings: {
        'toolcrib.sessions.remoteUrl': remote.options.baseUrl,
        'terminal.integrated.gpuAcceleration': 'off',
      },
    });
    ({ page } = editor);
  });
  beforeEach(() => editor.palette('Toolcrib: Focus on Sessions View'));
  afterEach(async function () {
    await editor.tidy(this.currentTest);
    await editor.palette('View: Close All Editors');
    for (const { sandboxes } of await findSessions(editor.home))
      await Promise.all(sandboxes.map((sandbox) => sandbox.release()));
    await row('Files').waitFor({ state: 'detached' });
  });
  after(() => Promise.all([editor?.stop(), remote?.close()]));

  it('connects a session, runs tools in it and shows their text and pictures', async () => {
    await connect('On this machine', 'trial');
    await row('base')
      .filter({ hasText: /running · new · \d+ MiB/ })
      .waitFor();
    await runCommand('trial', 'echo $((6 * 7)) | tee answer.txt');
    await seeInEditor('42');
    await click('trial', 'Run Tool in Session');
    await editor.choose('picture');
    await editor.webview().locator('img').waitFor();
  });

  it('opens a terminal inside, and follows the files', async () => {
    await connectWithFile('shell');
    await click('shell', 'Open Terminal in Session');
    const screen = page.locator('.terminal-wrapper.active .xterm-rows');
    await screen.filter({ hasText: '/workspace $' }).waitFor();
    await page
      .locator('.terminal-wrapper.active textarea')
      .pressSequentially('echo typed-$(cat answer.txt) > typed.txt\n');
    await row('typed.txt').click();
    await seeInEditor('typed-42');
    await editor.screenshot('sessions');
  });

  it('takes a file that is dragged in, and saves one out', async () => {
    await connectWithFile('carrier');
    await editor.openFile('brief.txt');
    await page.locator('.tab.active', { hasText: 'brief.txt' }).dragTo(row('Files'), { steps: 5 });
    await row('brief.txt').filter({ hasText: '16 B' }).waitFor();
    await click('answer.txt', 'Save Out of Session');
    await editor.choice('brief.txt').waitFor();
    await editor.press('OK');
    await eventually(() =>
      assert.equal(fs.readFileSync(path.join(editor.root, 'answer.txt'), 'utf8'), '42\n'),
    );
  });

  it("keeps a file's button working while the view refreshes", async () => {
    await connectWithFile('busy');
    const refresh = page.getByRole('button', { name: 'Refresh Sessions', includeHidden: true });
    const refreshing = await refresh.evaluate((button) => setInterval(() => button.click(), 300));
    try {
      for (let round = 0; round < 8; round++) {
        await click('answer.txt', 'Save Out of Session');
        await editor.choice('brief.txt').waitFor();
        await editor.input.press('Escape');
        await editor.input.waitFor({ state: 'hidden' });
      }
    } finally {
      await page.evaluate((timer) => clearInterval(timer), refreshing);
    }
  });

  it('keeps the session over a reload, and deletes it only when told to', async () => {
    await connectWithFile('kept');
    const before = sessionFolders(editor.home);
    await editor.palette('Developer: Reload Window');
    await row('base').filter({ hasText: 'asleep' }).waitFor();
    await eventually(() =>
      assert.match(
        sessionFolders(editor.home)
          .filter((name) => name !== before[0])
          .join(),
        /^[\da-f_]+$/,
      ),
    );
    await row('kept').filter({ hasNotText: 'process' }).waitFor();
    await runCommand('kept', 'echo still-$(cat answer.txt)');
    await seeInEditor('still-42');
    await click('kept', 'Release Session');
    await editor.press('Cancel', editor.dialog);
    assert.equal(sessionFolders(editor.home).length, 1);
    await release('kept');
    await eventually(() => assert.deepEqual(sessionFolders(editor.home), []));
  });

  it("shows an agent's session live, and works inside it", async () => {
    const agent = await openAgentSession(await openSessions({ home: editor.home }), 'errand');
    try {
      await sh(agent, 'echo agent > /tmp/private; touch plan.md');
      await row('errand')
        .filter({ hasText: `process ${process.pid}` })
        .waitFor();
      await row('plan.md').waitFor();
      await runCommand('errand', 'echo by-$(cat /tmp/private)');
      await seeInEditor('by-agent');
    } finally {
      await agent.close();
    }
    await row('errand').waitFor({ state: 'detached' });
  });

  it('connects on the remote service, and opens its files', async () => {
    await connect('On the remote service', 'far');
    await runCommand('far', 'echo far-$((1 + 1)) > far.txt');
    await row('far.txt').click();
    await seeInEditor('far-2');
    await release('far');
  });
});
