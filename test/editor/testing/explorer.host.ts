import assert from 'node:assert/strict';
import path from 'node:path';
import * as vscode from 'vscode';
import { writeFiles } from '../../support/folders';
import { addFolder, extension, removeFolders } from '../support/host';
import { toolSource } from '../support/tools';
import { eventually } from '../support/until';

const cases = (...list) => JSON.stringify({ version: 1, cases: list }, undefined, 2);
const FIRST = { name: 'first', expect: { value: { word: 'hi', n: 1 } } };
const SECOND = { name: 'second', expect: { value: { word: 'hi', n: 2 } } };
const COUNTER = `const n = (this.api.storage.getItem('n') ?? 0) + 1; this.api.storage.setItem('n', n);
  return { word: require('./word.js'), n };`;

describe('saved cases in the Test Explorer', () => {
  let root, tree, runs, source;
  const suite = () => tree.suites.get(path.join(root, 'count.tool.cases.json'))?.item;
  const rows = () => [...(suite()?.children ?? [])].map(([, item]) => item);
  const start = (include, profile = runs.run) =>
    runs.start(new vscode.TestRunRequest(include, [], profile), source.token);

  before(async () => {
    ({ tree, runs } = (await extension()).features.testing);
    source = new vscode.CancellationTokenSource();
    root = await addFolder({
      'word.js': 'module.exports = "hi";',
      'count.tool.js': toolSource('count', COUNTER),
      'count.tool.cases.json': cases(FIRST, SECOND),
    });
  });
  after(async () => {
    source.cancel();
    await removeFolders(root);
  });

  it('are listed at their lines, and one runs alone after those before it', async () => {
    const listed = () => rows().map(({ label, range }) => `${label}:${range.start.line + 1}`);
    await eventually(() => assert.deepEqual(listed(), ['first:4', 'second:13']));
    assert.deepEqual(
      (await start([rows()[1]])).map(({ name, ok }) => [name, ok]),
      [['second', true]],
    );
  });

  it('run again when an imported file changes, fail with a diff, and can be updated', async () => {
    const [original, seen] = [runs.start, []];
    runs.start = async (...args) => seen.push(...(await original.apply(runs, args)));
    const watching = new vscode.CancellationTokenSource();
    await runs.run.runHandler(new vscode.TestRunRequest([suite()], [], runs.run, true), watching.token);
    await eventually(async () => {
      if (seen.length === 0) writeFiles(root, { 'word.js': 'module.exports = "ho";' });
      assert.match(seen[0]?.diff.actual ?? '', /"word": "ho"/);
    }).finally(() => {
      watching.cancel();
      delete runs.start;
    });
    assert.match(seen[0].diff.expected, /"word": "hi"/);
    await start([suite()], runs.update);
    assert.deepEqual(
      (await start([suite()])).map(({ ok }) => ok),
      [true, true],
    );
  });

  it('are saved from a run, with an offer to ignore what differs between two', async () => {
    writeFiles(root, { 'dice.tool.js': toolSource('dice', 'return { sides: 6, roll: Math.random() };') });
    const file = path.join(root, 'dice.tool.js');
    const outcome = await vscode.commands.executeCommand('toolcrib.runTool', file, {});
    const { showInputBox, showQuickPick } = vscode.window;
    let offered;
    Object.assign(vscode.window, {
      showInputBox: async () => 'rolls',
      showQuickPick: async (items) => (offered = items),
    });
    const saved = await vscode.commands.executeCommand('toolcrib.saveCase', { file, params: {}, outcome });
    Object.assign(vscode.window, { showInputBox, showQuickPick });
    assert.deepEqual(
      offered.map(({ label }) => label),
      ['roll'],
    );
    const [result] = await start([tree.suites.get(saved.file).item]);
    assert.deepEqual([result.name, result.ok], ['rolls', true]);
  });

  it('complete from their JSON Schema, and show why a file is broken', async () => {
    const uri = vscode.Uri.file(path.join(root, 'count.tool.cases.json'));
    writeFiles(root, { 'count.tool.cases.json': '{ "version": 1, "cases": [{  }] }' });
    await vscode.window.showTextDocument(uri);
    await eventually(async () => {
      const at = new vscode.Position(0, 28);
      const { items } = await vscode.commands.executeCommand('vscode.executeCompletionItemProvider', uri, at);
      assert.ok(items.some(({ label }) => label === 'dryRun'));
      assert.match(suite().error ?? '', /needs a "name"/);
    });
  });
});
