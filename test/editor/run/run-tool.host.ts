import assert from 'node:assert/strict';
import path from 'node:path';
import * as vscode from 'vscode';
import { makeFolder } from '../../support/folders';
import { addFolder, extension, removeFolders, treeLines, typeInto } from '../support/host';
import { serveWorkspaceRegistry } from '../support/registry';
import { CASING_PACKAGE, HEADLINE_TOOL, toolSource } from '../support/tools';

const runTool = (...args) => vscode.commands.executeCommand('toolcrib.runTool', ...args);

describe('toolcrib.runTool with arguments', () => {
  let registry, first, second;
  before(async () => {
    registry = await serveWorkspaceRegistry([CASING_PACKAGE]);
    first = await addFolder({
      ...registry.files,
      'headline.tool.js': HEADLINE_TOOL,
      'twin.tool.js': toolSource('twin', 'return 1;'),
      'edited.tool.js': toolSource('edited', 'return "saved";'),
      'notes.txt': 'private',
      'peek.tool.js': toolSource('peek', 'return require("fs").readFileSync("notes.txt", "utf8");', {
        permissions: { read: ['notes.txt'] },
      }),
    });
    second = await addFolder({
      'twin.tool.js': toolSource('twin', 'return 2;'),
      'keyed.tool.js': toolSource('keyed', 'return process.env.API_KEY.length;', {
        environment: { type: 'object', required: ['API_KEY'], properties: { API_KEY: { type: 'string' } } },
      }),
    });
  });
  after(async () => {
    await registry.close();
    await removeFolders(first, second);
  });

  it('installs the packages, returns the Outcome and shows the state', async () => {
    const outcome = await runTool('headline', { text: 'one small step' });
    assert.deepEqual(outcome.value, { headline: 'One Small Step', words: 3 }, JSON.stringify(outcome));
    const tree = (await treeLines((await extension()).features.tools)).join('\n');
    assert.match(tree, /headline \([\d.]+ m?s\)\n +title-casing \(1\.2\.0\)/);
  });

  it('answers bad input with a failed Outcome', async () => {
    assert.equal((await runTool('headline', { text: 4 })).error.code, 'INVALID_PARAMS');
    const { error } = await runTool('headlin');
    assert.equal(error.code, 'NOT_FOUND');
    assert.match(error.message + error.hint, /headline/);
  });

  it('refuses a name that two folders have, and runs either by its file', async () => {
    const { error } = await runTool('twin');
    assert.equal(error.code, 'AMBIGUOUS_NAME');
    assert.ok(error.message.includes(first) && error.message.includes(second));
    assert.equal((await runTool(path.join(second, 'twin.tool.js'))).value, 2);
  });

  it('runs a file that lies in no open folder', async () => {
    const folder = makeFolder({ 'loose.tool.js': toolSource('loose', 'return process.cwd();') });
    assert.equal((await runTool(vscode.Uri.file(path.join(folder, 'loose.tool.js')), {})).value, folder);
  });

  it('saves the script first', async () => {
    const document = await typeInto(
      path.join(first, 'edited.tool.js'),
      toolSource('edited', 'return "typed";'),
    );
    assert.equal((await runTool('edited')).value, 'typed');
    assert.equal(document.isDirty, false);
  });

  it('neither asks for nor gives what a script declares', async () => {
    const { error, denied } = await runTool('peek');
    assert.equal(error.code, 'PERMISSION_DENIED');
    assert.deepEqual(denied, [{ permission: 'read', target: path.join(first, 'notes.txt') }]);
  });

  it('hands a script the current value of its secret', async () => {
    const { secrets } = (await extension()).services;
    for (const value of ['12345', '1234567']) {
      await secrets.set(path.join(second, 'keyed.tool.js'), 'API_KEY', value);
      assert.equal((await runTool('keyed')).value, value.length);
    }
    await secrets.set(path.join(second, 'keyed.tool.js'), 'API_KEY', undefined);
    assert.equal((await runTool('keyed')).error.code, 'MISSING_ENV_VAR');
  });
});
