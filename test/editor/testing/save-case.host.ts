import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import * as vscode from 'vscode';
import { addFolder, extension, removeFolders } from '../support/host';
import { toolSource } from '../support/tools';

const READ = "require('fs').readFileSync('notes.txt', 'utf8')";
const COUNT =
  "const n = (this.api.storage.getItem('n') ?? 0) + 1; this.api.storage.setItem('n', n); return n;";
const FILES = {
  'notes.txt': 'private',
  'peek.tool.js': toolSource('peek', `return ${READ};`),
  'quiet.tool.js': toolSource('quiet', `try { return ${READ}; } catch { return ''; }`),
  'count.tool.js': toolSource('count', COUNT),
  'count.tool.cases.json': JSON.stringify({ version: 1, cases: [{ name: 'first', expect: { value: 1 } }] }),
  'dice.tool.js': toolSource('dice', 'return Math.random();'),
};

describe('Save as Case', () => {
  const { showInputBox, showQuickPick, showWarningMessage } = vscode.window;
  let root, workspace, warnings;
  beforeEach(async () => {
    root = await addFolder(FILES);
    workspace = (await extension()).services.workspaces.forFile(path.join(root, 'peek.tool.js'));
    warnings = [];
  });
  afterEach(async () => {
    Object.assign(vscode.window, { showInputBox, showQuickPick, showWarningMessage });
    await removeFolders(root);
  });

  /** Runs a tool with `allow` for that call, and saves the run. Dialogs cannot open here, so `answer` stands in. */
  async function save(name, { allow, isKnown = true, answer } = {}) {
    Object.assign(vscode.window, {
      showInputBox: async () => 'saved',
      showQuickPick: async () => [],
      async showWarningMessage(message, { detail = '' }) {
        warnings.push(`${message} ${detail}`);
        return answer;
      },
    });
    const file = path.join(root, `${name}.tool.js`);
    const outcome = await workspace.run(file, {}, { allow });
    const allowed = isKnown ? allow : undefined;
    return vscode.commands.executeCommand('toolcrib.saveCase', { file, params: {}, outcome, allowed });
  }

  async function passes({ file }) {
    const { tree, runs } = (await extension()).features.testing;
    const request = new vscode.TestRunRequest([tree.suites.get(file).item], [], runs.run);
    return (await runs.start(request, new vscode.CancellationTokenSource().token)).at(-1).ok;
  }
  const notes = () => ({ read: [path.join(root, 'notes.txt')] });

  for (const [name, isKnown, what] of [
    ['peek', true, 'that the run had once'],
    ['peek', false, 'that an old run must have had'],
    ['quiet', false, 'whose lack the tool hides'],
  ]) {
    it(`offers the grant ${what}, and the case passes`, async () => {
      const saved = await save(name, { allow: notes(), isKnown, answer: 'Always Allow' });
      assert.equal(warnings.length, 1);
      assert.match(warnings[0], /needs permission to: • read notes\.txt/);
      assert.equal(await passes(saved), true);
    });
  }

  it('says that the case fails where the grant is declined, and grants nothing', async () => {
    await save('peek', { allow: notes(), answer: 'Save Without' });
    assert.match(warnings[1], /fails when run afresh: It needs permission to read notes\.txt/);
    assert.deepEqual((await workspace.grantsOf('peek')).read, []);
  });

  it('records the requests of a run, and the case passes once the API is gone', async () => {
    let count = 0;
    const api = http.createServer((_, response) => response.end(`${++count}`));
    await once(api.listen(0, '127.0.0.1'), 'listening');
    const host = `127.0.0.1:${api.address().port}`;
    const file = path.join(root, 'ask.tool.js');
    fs.writeFileSync(file, toolSource('ask', `return (await fetch('http://${host}')).text();`));
    await workspace.grant(file, { net: [host] });
    Object.assign(vscode.window, {
      showInputBox: async () => 'saved',
      showQuickPick: async ([first]) => first,
    });
    const request = { file, params: {}, outcome: await workspace.run(file) };
    const saved = await vscode.commands.executeCommand('toolcrib.saveCase', request);
    api.close().closeAllConnections();
    assert.deepEqual([await passes(saved), count], [true, 2]);
  });

  it('saves nothing where the offer is dismissed', async () => {
    assert.equal(await save('peek', { allow: notes() }), undefined);
    assert.equal(fs.existsSync(path.join(root, 'peek.tool.cases.json')), false);
  });

  it('offers nothing for a run that was refused, whose case expects that', async () => {
    assert.equal(await passes(await save('peek')), true);
    assert.deepEqual(warnings, []);
  });

  for (const [name, why] of [
    ['count', 'an earlier case fills the storage'],
    ['dice', 'what differs is not ignored'],
  ]) {
    it(`says that the case fails where ${why}`, async () => {
      assert.equal(await passes(await save(name)), false);
      assert.match(warnings.join(), /fails when run afresh: Expected [\d.]+, got /);
    });
  }
});
