import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { openSessions } from '../../../src/workspace';
import { serve } from '../../sessions/setup';
import { makeFolder } from '../../support/folders';
import { openEditor } from '../support/browser';
import { newPage } from '../support/chromium';
import { stepsIn } from './steps';

describe('sessions of several windows and folders', () => {
  let editor, remote, first, other;
  const REMOTE = 'On the remote service';

  /** Opens another window of the same editor, on a `folder` or a `workspace` file. */
  async function openWindow(query) {
    const page = await newPage(editor.page.context().browser());
    other = new editor.constructor(editor.root, { page, home: editor.home });
    await page.goto(new URL(`/?${new URLSearchParams(query)}`, editor.page.url()).href);
    await page.waitForFunction(() => performance.getEntriesByName('code/didLoadExtensions').length);
    await other.palette('Toolcrib: Focus on Sessions View');
    return stepsIn(other);
  }

  async function closeWindow() {
    // Leaving the page tells the server that the window has closed for good.
    await other?.page.goto('about:blank');
    await other?.page.close();
    other = undefined;
  }

  async function connectAsOffered(window) {
    const steps = stepsIn(window);
    await steps.beginConnecting(REMOTE);
    const prompt = window.page.locator('.quick-input-widget:visible');
    await prompt.filter({ hasText: /The token of|A name for the session/ }).waitFor();
    if (/The token of/.test(await prompt.innerText())) await window.answer('The token of', 'open-sesame');
    await prompt.filter({ hasText: 'A name for the session' }).waitFor();
    const name = await window.input.inputValue();
    await window.answer('A name for the session', name);
    await steps.acceptTypes();
    await steps.row(name).waitFor();
    return name;
  }

  before(async () => {
    remote = await serve(makeFolder(), []);
    editor = await openEditor({
      files: { 'brief.txt': '' },
      settings: { 'toolcrib.sessions.remoteUrl': remote.options.baseUrl },
    });
    first = stepsIn(editor);
  });
  beforeEach(() => editor.palette('Toolcrib: Focus on Sessions View'));
  afterEach(async function () {
    // First, since a session cannot be released while it passes from one window to another.
    if (other) await stepsIn(other).tidy(this.currentTest);
    await closeWindow();
    await first.tidy(this.currentTest);
  });
  after(() => Promise.all([editor?.stop(), remote?.close()]));

  it('asks again for a wrong token, and for one that the service no longer takes', async () => {
    await first.beginConnecting(REMOTE);
    await editor.answer('The token of', 'wrong');
    await editor.page.getByText('refused the token').first().waitFor();
    await editor.input.press('Escape');
    await first.beginConnecting(REMOTE);
    await editor.answer('The token of', 'wrong again');
    await editor.answer('refused the token', 'open-sesame');
    await editor.answer('A name for the session', 'guarded');
    await first.acceptTypes();
    await first.row('guarded').waitFor();

    const samePort = ['--port', new URL(remote.options.baseUrl).port];
    await remote.close();
    remote = await serve(makeFolder(), [], [...samePort, '--token', 'changed']);
    await editor.palette('Toolcrib: Refresh Sessions');
    const note = first.row("Enter the remote service's token…");
    await note.click();
    await remote.close();
    remote = await serve(makeFolder(), [], samePort);
    await editor.answer('The token of', 'open-sesame');
    await note.waitFor({ state: 'detached' });
  });

  it('offers two workspaces different names on one service, and asks before they share one', async () => {
    const mine = await connectAsOffered(editor);
    await first.runCommand(mine, 'echo mine > note');
    const second = await openWindow({ folder: makeFolder() });
    const theirs = await connectAsOffered(other);
    assert.notEqual(theirs, mine);
    await second.release(theirs);
    await second.beginConnecting(REMOTE);
    await other.answer('A name for the session', mine);
    await other.dialog.filter({ hasText: `already has a session ${mine}` }).waitFor();
    await other.press('Cancel', other.dialog);
    await closeWindow();
    await first.runCommand(mine, 'echo still-$(cat note)', 'still-mine');
    await first.release(mine);
  });

  it("refuses another window's name, and takes that window's session over when it closes", async () => {
    const second = await openWindow({ folder: editor.root });
    await second.connect('twin');
    await editor.page.bringToFront();
    await first.row('twin').filter({ hasText: 'process' }).waitFor();
    await first.beginConnecting('On this machine');
    await editor.answer('A name for the session', 'twin');
    await editor.page.getByText('Another window runs this session').first().waitFor();
    await editor.input.press('Escape');
    await closeWindow();
    await first.row('twin').filter({ hasNotText: 'process' }).waitFor();
  });

  it('shows both of two sessions that were left under one name', async () => {
    await first.connect('twin');
    const closed = await openSessions({ home: editor.home, keptFor: fs.realpathSync(editor.root) });
    await closed.start();
    await (await closed.create('base', { key: 'twin_' })).upload('theirs.txt', 'kept');
    await closed.stop();
    await first.row('twin (2)').waitFor();
    await first.row('theirs.txt').waitFor();
    assert.equal(await first.row('twin').count(), 1);
  });

  it("names each session's folder in a workspace of several", async () => {
    const folders = [{ path: editor.root }, { path: makeFolder(), name: 'backend' }];
    const file = path.join(
      makeFolder({ 'both.code-workspace': JSON.stringify({ folders }) }),
      'both.code-workspace',
    );
    const both = await openWindow({ workspace: file });
    for (const name of ['tools', 'backend']) {
      await other.palette('Toolcrib: Connect Session');
      await other.page
        .locator('.quick-input-list .monaco-list-row', { hasText: 'On this machine' })
        .filter({ hasText: name })
        .click();
      await other.answer('A name for the session', 'same');
      await both.acceptTypes();
      await other.answer('The hosts that it may reach', 'localhost:3000');
      await both
        .row('same')
        .filter({ hasText: `${name} · localhost:3000` })
        .waitFor();
    }
    await other.screenshot('session-folders');
  });
});
