import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import * as vscode from 'vscode';
import { addFolder, extension, removeFolders, typeInto } from '../support/host';
import { toolSource } from '../support/tools';
import { until } from '../support/until';

const exporting = (code) => `module.exports = ${code};`;
const cases = (name, value) => JSON.stringify({ version: 1, cases: [{ name, expect: { value } }] });

describe('files with unsaved changes', () => {
  let root;
  const type = (file, text) => typeInto(path.join(root, file), text);

  beforeEach(async () => {
    root = await addFolder({
      'say.tool.js': toolSource('say', "return require('./near');"),
      'say.tool.cases.json': cases('says', 'old'),
      'near.js': exporting("require('./far')"),
      'far.js': exporting("'old'"),
      'other.js': exporting("'old other'"),
    });
  });
  afterEach(() => removeFolders(root));

  /** Runs the tests as the Test Explorer's button does, which starts a save of its own. */
  async function runTests() {
    const { tree, runs } = (await extension()).features.testing;
    await until('the cases', () => tree.suites.has(path.join(root, 'say.tool.cases.json')));
    const { start } = runs;
    let started;
    runs.start = (...args) => (started = start.apply(runs, args));
    try {
      await vscode.commands.executeCommand('testing.runAll');
      await until('the run to start', () => !!started);
      return (await started).map(({ name, ok }) => [name, ok]);
    } finally {
      delete runs.start;
    }
  }

  it('are saved where the script imports them, at any depth, and not otherwise', async () => {
    await type('far.js', exporting("'new'"));
    const other = await type('other.js', exporting("'new other'"));
    assert.equal((await vscode.commands.executeCommand('toolcrib.runTool', 'say', {})).value, 'new');
    assert.equal(other.isDirty, true);
  });

  it('are what the debugger runs', async () => {
    await type('far.js', exporting("'new'"));
    assert.equal((await vscode.commands.executeCommand('toolcrib.debugTool', 'say', {})).value, 'new');
  });

  it('are saved where only an unsaved file imports them', async () => {
    await type('near.js', exporting("require('./other')"));
    await type('other.js', exporting("'new other'"));
    assert.equal((await vscode.commands.executeCommand('toolcrib.runTool', 'say', {})).value, 'new other');
  });

  it('stop the run where one cannot be saved, and both texts are kept', async () => {
    const document = await type('far.js', exporting("'typed'"));
    const later = new Date(Date.now() + 5000);
    fs.writeFileSync(document.uri.fsPath, exporting("'from another program'"));
    fs.utimesSync(document.uri.fsPath, later, later);
    const { error } = await vscode.commands.executeCommand('toolcrib.runTool', 'say', {});
    assert.match(error.message, /far\.js has changes that could not be saved/);
    assert.match(fs.readFileSync(document.uri.fsPath, 'utf8'), /another program/);
    assert.match(document.getText(), /typed/);
  });

  it('are waited for while a formatter holds up a save that is under way', async () => {
    const document = await type('say.tool.js', toolSource('say', "return 'new';"));
    let running;
    const formatter = vscode.workspace.onWillSaveTextDocument((event) => {
      running ??= vscode.commands.executeCommand('toolcrib.runTool', document.uri, {});
      event.waitUntil(pause(1000));
    });
    await document.save();
    formatter.dispose();
    assert.equal((await running).value, 'new');
  });

  for (const saveBeforeTest of [true, false]) {
    it(`are what Run Tests runs, with testing.saveBeforeTest ${saveBeforeTest}`, async () => {
      const settings = vscode.workspace.getConfiguration('testing');
      await settings.update('saveBeforeTest', saveBeforeTest, true);
      try {
        await type('say.tool.js', toolSource('say', "return require('./near') + '!';"));
        await type('far.js', exporting("'new'"));
        await type('say.tool.cases.json', cases('shouts', 'new!'));
        assert.deepEqual(await runTests(), [['shouts', true]]);
      } finally {
        await settings.update('saveBeforeTest', undefined, true);
      }
    });
  }
});
