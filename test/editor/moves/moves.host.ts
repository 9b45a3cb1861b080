import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { commandLine } from '../../support/cli';
import { writeFiles } from '../../support/folders';
import { addFolder, extension, removeFolders } from '../support/host';
import { toolSource } from '../support/tools';
import { eventually, until } from '../support/until';

const TOOL = toolSource(
  'vault',
  `const n = (this.api.storage.getItem('n') ?? 0) + 1; this.api.storage.setItem('n', n);
    return { n, key: process.env.API_KEY.length, note: require('fs').readFileSync('note.txt', 'utf8') };`,
  { environment: { type: 'object', required: ['API_KEY'], properties: { API_KEY: { type: 'string' } } } },
);
const valueAt = (n) => ({ n, key: 9, note: 'granted' });

describe("a script's state in the editor", () => {
  const { createWebviewPanel, showErrorMessage, showWarningMessage } = vscode.window;
  const { executeCommand } = vscode.commands;
  let root, services, features, panels, answer, asked;
  const at = (name) => path.join(root, name);

  async function change(method, ...names) {
    const edit = new vscode.WorkspaceEdit();
    const uris = names.map((name) => vscode.Uri.file(at(name)));
    edit[method](...uris, { recursive: true });
    assert.ok(await vscode.workspace.applyEdit(edit));
  }
  const panelIsAt = (name) => eventually(() => assert.equal(panels[0].state.script.file, at(name)));

  beforeEach(async () => {
    ({ services, features } = await extension());
    root = await addFolder({
      'note.txt': 'granted',
      'a/vault.tool.js': TOOL,
      'a/vault.manual.md': '# Vault',
      'a/vault.tool.cases.json': JSON.stringify({
        version: 1,
        cases: [{ name: 'opens', expect: { value: valueAt(1) } }],
      }),
    });
    const file = at('a/vault.tool.js');
    await services.secrets.set(file, 'API_KEY', 'sesame-42');
    await services.workspaces.forFile(file).grant(file, { read: ['note.txt'] });

    [panels, asked] = [[], []];
    const ask = async (text, ...titles) => asked.push(text) && titles.find((title) => title === answer);
    Object.assign(vscode.window, {
      showErrorMessage: ask,
      showWarningMessage: ask,
      // The real panel, with a copy of what its page is told.
      createWebviewPanel(...args) {
        const view = createWebviewPanel(...args);
        const [panel, post] = [{ state: {}, isOpen: true }, view.webview.postMessage.bind(view.webview)];
        view.webview.postMessage = (message) => Object.assign(panel.state, message.patch) && post(message);
        view.onDidDispose(() => (panel.isOpen = false));
        panels.push(panel);
        return view;
      },
    });
    assert.deepEqual((await executeCommand('toolcrib.runTool', vscode.Uri.file(file))).value, valueAt(1));
  });
  afterEach(async () => {
    Object.assign(vscode.window, { createWebviewPanel, showErrorMessage, showWarningMessage });
    await removeFolders(root);
  });

  it('follows a rename, a move, a move of the folder and `toolcrib move`', async () => {
    let runs = 1;
    async function worksAt(name) {
      await panelIsAt(name);
      const outcome = await executeCommand('toolcrib.runAgain', vscode.Uri.file(at(name)));
      assert.deepEqual(outcome.value, valueAt(++runs));
      assert.deepEqual([panels.length, panels[0].isOpen, panels[0].state.history.length], [1, true, runs]);
    }
    await change('renameFile', 'a/vault.tool.js', 'a/safe.tool.js');
    await worksAt('a/safe.tool.js');
    await change('renameFile', 'a/safe.tool.js', 'b/safe.tool.js');
    await worksAt('b/safe.tool.js');
    await change('renameFile', 'b', 'c');
    await worksAt('c/safe.tool.js');
    const cli = commandLine(root, { home: services.store.home, env: { ELECTRON_RUN_AS_NODE: '1' } });
    assert.equal((await cli.run(['move', 'c/safe.tool.js', 'd/box.tool.js'])).code, 0);
    await worksAt('d/box.tool.js');

    assert.deepEqual(fs.readdirSync(at('d')).sort(), ['box.manual.md', 'box.tool.cases.json', 'box.tool.js']);
    const { tree, runs: cases } = features.testing;
    const suite = await until('the cases', () => tree.suites.get(at('d/box.tool.cases.json'))?.item);
    const request = new vscode.TestRunRequest([suite], [], cases.run);
    const [result] = await cases.start(request, new vscode.CancellationTokenSource().token);
    assert.deepEqual([result.name, result.ok], ['opens', true]);
    for (const name of ['a/vault.tool.js', 'c/safe.tool.js'])
      assert.deepEqual(await services.secrets.of(at(name)), {});
    assert.deepEqual(asked, []);
  });

  it('replaces the state at the new path only when told to', async () => {
    await services.secrets.set(at('a/old.tool.js'), 'API_KEY', 'stale');
    const keyAt = async (name) => (await services.secrets.of(at(name))).API_KEY;
    answer = undefined;
    await change('renameFile', 'a/vault.tool.js', 'a/old.tool.js');
    assert.match(await until('the refusal', () => asked[0]), /already has/);
    assert.deepEqual([await keyAt('a/vault.tool.js'), await keyAt('a/old.tool.js')], ['sesame-42', 'stale']);
    answer = 'Replace That State';
    await change('renameFile', 'a/old.tool.js', 'a/vault.tool.js');
    await change('renameFile', 'a/vault.tool.js', 'a/old.tool.js');
    await panelIsAt('a/old.tool.js');
    assert.deepEqual([await keyAt('a/old.tool.js'), asked.length], ['sesame-42', 2]);
  });

  it('is forgotten after a deletion, if the user agrees', async () => {
    const file = at('a/vault.tool.js');
    answer = 'Forget';
    await change('deleteFile', 'a');
    await until('the panel to close', () => !panels[0].isOpen);
    assert.match(asked[0], /vault\.tool\.js/);
    assert.equal(await services.context.secrets.get(`variables/v1/${file}`), undefined);
    writeFiles(root, { 'a/vault.tool.js': TOOL });
    assert.equal((await executeCommand('toolcrib.runTool', file, {})).error.code, 'MISSING_ENV_VAR');
    assert.deepEqual(services.store.grants.get(file).read, []);
  });
});
