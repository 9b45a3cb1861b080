import assert from 'node:assert/strict';
import path from 'node:path';
import * as vscode from 'vscode';
import { connect, textOf } from '../../mcp/client';
import { makeFolder, writeFiles } from '../../support/folders';
import { addFolder, extension, removeFolders } from '../support/host';
import { toolSource } from '../support/tools';
import { eventually } from '../support/until';

async function use(tool, input) {
  const { content } = await vscode.lm.invokeTool(`toolcrib_${tool}`, {
    input,
    toolInvocationToken: undefined,
  });
  return JSON.parse(content[0].value);
}

const READ = 'require("fs").readFileSync("notes.txt", "utf8")';

describe('an agent in the editor', () => {
  const { showWarningMessage } = vscode.window;
  let root, services, asked, button;
  const save = (name, body, more?) => writeFiles(root, { [`${name}.tool.js`]: toolSource(name, body, more) });
  const run = (name) => use('run_script', { script: `${name}.tool.js` });

  before(async () => {
    ({ services } = await extension());
    root = await addFolder({
      'notes.txt': 'private',
      'outer.tool.js': toolSource('outer', `return ${READ};`),
    });
    // An extension host under test refuses modal dialogs, so the user's answer is given here.
    vscode.window.showWarningMessage = async (message, ...rest) => {
      asked.push(`${message} ${rest[0]?.detail ?? ''}`);
      return rest.find((item) => item === button);
    };
  });
  beforeEach(() => ([asked, button] = [[], undefined]));
  after(async () => {
    vscode.window.showWarningMessage = showWarningMessage;
    await removeFolders(root);
  });

  it('checks, runs and proves a script that it has written, and is asked nothing', async () => {
    save('sum', 'return params.a +;');
    const { ok, findings } = await use('check_script', { script: 'sum.tool.js' });
    assert.deepEqual([ok, findings.find(({ code }) => code === 'syntax').line], [false, 6]);
    save('sum', 'console.log("adding"); return params.a + 1;');
    const outcome = await use('run_script', { script: 'sum', params: { a: 1 } });
    assert.deepEqual([outcome.value, outcome.logs], [2, 'info: adding\n']);
    const cases = [1, 2].map((a) => ({ name: `a is ${a}`, params: { a }, expect: { value: 2 } }));
    writeFiles(root, { 'sum.tool.cases.json': JSON.stringify({ version: 1, cases }) });
    const { passed, failures } = await use('run_cases', { script: 'sum' });
    assert.deepEqual([passed, failures], [1, [{ name: 'a is 2', message: 'Expected 2, got 3' }]]);
    assert.deepEqual(asked, []);
  });

  it('is refused bad input, a file from elsewhere, and what the script only declares', async () => {
    assert.equal((await use('run_script', { script: 7 })).error.code, 'INVALID_PARAMS');
    const elsewhere = path.join(makeFolder({ 'a.tool.js': toolSource('a', 'return 1;') }), 'a.tool.js');
    assert.equal((await use('run_script', { script: elsewhere })).error.code, 'NOT_FOUND');
    save('asks', `return ${READ};`, { permissions: { read: ['notes.txt'] } });
    assert.equal((await run('asks')).error.code, 'PERMISSION_DENIED');
    await eventually(() => assert.match(asked.join(), /An agent called asks.*read notes.txt/));
  });

  it('needs the user for each new version of code that holds grants', async () => {
    writeFiles(root, { 'part.js': 'module.exports = 1;' });
    save('held', `return [${READ}, require("./part.js")];`);
    const file = path.join(root, 'held.tool.js');
    await services.workspaces.forFile(file).grant(file, { read: ['notes.txt'] });
    button = 'Run';
    assert.deepEqual([(await run('held')).value, (await run('held')).ok], [['private', 1], true]);
    assert.equal(asked.length, 1);
    assert.match(asked[0], /held is new or has changed, and may: read notes.txt/);
    button = undefined;
    writeFiles(root, { 'part.js': 'module.exports = 2;' });
    for (const tool of ['run_script', 'run_cases'])
      assert.match((await use(tool, { script: file })).error.message, /did not approve/);
  });

  it('needs the user for a secret, also one reached through another tool, and is not shown it', async () => {
    save('keeper', 'return process.env.API_KEY;');
    save('caller', 'return this.api.callTool("keeper");');
    await services.secrets.set(path.join(root, 'keeper.tool.js'), 'API_KEY', 'hunter22');
    assert.equal((await run('caller')).error.code, 'CANCELLED');
    button = 'Run';
    assert.equal((await run('keeper')).value, '••••••');
  });

  it("shows a denial under another program's agent, and Allow reaches its next call", async () => {
    const agent = await connect(root, services.workspaces.all()[0].store.home);
    try {
      button = 'Allow';
      assert.match(textOf(await agent.call('outer', {})), /^PERMISSION_DENIED/);
      await eventually(async () => assert.equal(textOf(await agent.call('outer', {})), 'private'));
      assert.match(asked[0], /An agent called outer, which had no permission to read notes.txt/);
    } finally {
      await agent.client.close();
    }
  });
});
