import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { SandboxService } from '../../../src/frontends/library/sessions';
import { openAgentSession } from '../../../src/sessions/agent';
import { openSessions } from '../../../src/workspace';
import { serve, sessionFolders, sh } from '../../sessions/setup';
import { makeFolder } from '../../support/folders';
import { toolWith } from '../../support/sandbox';
import { openEditor } from '../support/browser';
import { panelOf, seeResult } from '../support/run-screens';
import { eventually } from '../support/until';
import { stepsIn } from './steps';

const PICTURE = fs.readFileSync(path.join(__dirname, '../../../media/icon.png'), 'base64');
const PEEK = `module.exports = {
  getMetadata: () => ({ name: 'peek', description: 'Reads a file' }),
  getSchema: () => ({ type: 'object', properties: { file: { type: 'string' } } }),
  execute: ({ file }) => require('node:fs').readFileSync(file, 'utf8'),
};`;

describe('the Sessions view', () => {
  let editor, page, remote, row, click, connect, openForm, runCommand, release, tidy;
  const seeInEditor = (text) => page.locator('.editor-instance .view-lines', { hasText: text }).waitFor();
  /** Connects a session on this machine whose folder holds answer.txt. */
  async function connectWithFile(name) {
    await connect(name);
    await runCommand(name, 'echo $((6 * 7)) | tee answer.txt', '42');
    await editor.palette('View: Close All Editors');
    await row('answer.txt').waitFor();
  }

  before(async () => {
    remote = await serve(makeFolder(), []);
    const picture = toolWith(
      `return { content: [{ type: 'image', mimeType: 'image/png', data: '${PICTURE}' }] };`,
    );
    editor = await openEditor({
      files: { 'picture.tool.js': picture, 'peek.tool.js': PEEK, 'brief.txt': 'from the project' },
      settings: {
        'toolcrib.sessions.remoteUrl': remote.options.baseUrl,
        'terminal.integrated.gpuAcceleration': 'off',
      },
    });
    ({ page } = editor);
    ({ row, click, connect, openForm, runCommand, release, tidy } = stepsIn(editor));
  });
  beforeEach(() => editor.palette('Toolcrib: Focus on Sessions View'));
  afterEach(function () {
    return tidy(this.currentTest);
  });
  after(() => Promise.all([editor?.stop(), remote?.close()]));

  it('connects a session, runs tools in it and shows their text and pictures', async () => {
    await connect('trial');
    await row('base')
      .filter({ hasText: /running · new · \d+ MiB/ })
      .waitFor();
    await runCommand('trial', 'echo $((6 * 7)) | tee answer.txt', '42');
    await runCommand('trial', 'echo no >&2; exit 3', 'TOOL_FAILED');
    await seeResult(editor, 'run_shell_command', /\[stderr\] no \[returncode\] 3/);
    await editor.screenshot('session-command');
    await editor.press('Open in Editor', editor.webview());
    await seeInEditor('[returncode] 3');
    const form = await openForm('trial', 'picture');
    await editor.press('Run', form);
    await form.locator('img').waitFor();
  });

  it('runs a pasted cell with its lines, and keeps the form over a reload', async () => {
    const cell = 'total = 0\nfor n in (1, 2, 3):\n    total += n  # add\nprint("total", total)';
    await connect('cells');
    const field = (form) => form.getByRole('textbox', { name: 'code' });
    await field(await openForm('cells', 'run_ipython_cell')).click();
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.evaluate((text) => navigator.clipboard.writeText(text), cell);
    await page.keyboard.press('Control+V');
    await eventually(async () => assert.equal(await field(editor.webview()).inputValue(), cell));
    await page.keyboard.press('Enter');
    await seeResult(editor, 'run_ipython_cell', /total 6/);
    await editor.screenshot('session-cell');

    await editor.palette('Developer: Reload Window');
    await row('base').filter({ hasText: 'asleep' }).waitFor();
    const form = await panelOf(editor, 'run_ipython_cell');
    assert.equal(await field(form).inputValue(), cell);
    await editor.press('Run', form);
    await seeResult(editor, 'run_ipython_cell', /total 6 .*state was lost/);
    await release('cells');
    await page.locator('.tab', { hasText: 'run_ipython_cell' }).waitFor({ state: 'detached' });
  });

  it("fills a path in from the session's files", async () => {
    await connect('paths');
    await runCommand('paths', 'mkdir notes; echo inside > notes/one.txt');
    const form = await openForm('paths', 'peek');
    await editor.press('Pick a path for file', form);
    await editor.choose('notes');
    await editor.choose('one.txt');
    await eventually(async () =>
      assert.equal(
        await form.getByRole('textbox', { name: 'file' }).inputValue(),
        '/workspace/notes/one.txt',
      ),
    );
    await editor.press('Run', form);
    await seeResult(editor, 'peek', /inside/);
  });

  it('follows an open file as the session changes and deletes it', async () => {
    const agent = await openAgentSession(await openSessions({ home: editor.home }), 'writer');
    try {
      await sh(agent, 'echo first > log.txt');
      await row('log.txt').click();
      await seeInEditor('first');
      for (const word of ['other', 'third']) {
        await sh(agent, `echo ${word} > log.txt`);
        await seeInEditor(word);
      }
      await sh(agent, 'rm log.txt');
      await page.locator('.tab .monaco-icon-label.strikethrough', { hasText: 'log.txt' }).waitFor();
    } finally {
      await agent.close();
    }
  });

  it('keeps a running session through Add Tool Folder, and gives it the new tools', async () => {
    const folder = makeFolder({ 'inner/added.tool.js': toolWith(`return 'from the new folder';`) });
    await connect('steady');
    await runCommand('steady', 'echo alive > /tmp/state');
    await editor.palette('Toolcrib: Add Tool Folder');
    await editor.chooseFolder('Add a folder of tools', folder, 'inner');
    await editor.treeRow('Tools', 'added').waitFor();
    await runCommand('steady', 'echo still-$(cat /tmp/state)', 'still-alive');
    await editor.press('Run', await openForm('steady', 'added'));
    await seeResult(editor, 'added', /from the new folder/);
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
    await runCommand('kept', 'echo still-$(cat answer.txt)', 'still-42');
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
      await runCommand('errand', 'echo by-$(cat /tmp/private)', 'by-agent');
    } finally {
      await agent.close();
    }
    await row('errand').waitFor({ state: 'detached' });
  });

  it('connects on the remote service, and follows its files', async () => {
    await connect('far', remote.options.bearerToken);
    await runCommand('far', 'echo far-$((1 + 1)) > far.txt');
    await row('far.txt').click();
    await seeInEditor('far-2');
    const client = new SandboxService(remote.options);
    await client.start();
    const [box] = await client.connect({ sessionId: 'far' });
    await box.upload('far.txt', 'changed');
    await seeInEditor('changed');
    await release('far');
  });
});
