import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { maskerFor } from '../../src/access/masking';
import { runCaseFile } from '../../src/cases/run';
import { saveCase } from '../../src/cases/save';
import { Workspace } from '../../src/workspace';
import { assertFails, eidos, tool, valueOf } from '../run/setup';
import { makeFolder } from '../support/folders';

describe('the secrets of a call', () => {
  let workspace;
  const open = (files, options?) =>
    (workspace = new Workspace({ root: makeFolder(files), home: makeFolder(), ...options }));
  afterEach(() => workspace.close());

  it("include a URL's password, but not MAX_TOKENS", async () => {
    open({
      'a.tool.js': tool('throw new Error(`${process.env.DATABASE_URL} with ${process.env.MAX_TOKENS}`);'),
    });
    await workspace.setVariable('a', 'DATABASE_URL', 'postgres://u:hunter2@db/x');
    await workspace.setVariable('a', 'MAX_TOKENS', '4096');
    assertFails(await workspace.run('a'), { message: 'postgres://u:••••••@db/x with 4096' });
    const shown = (await workspace.variablesOf('a')).map(({ value }) => value);
    assert.deepEqual(shown, ['postgres://u:••••••@db/x', '4096']);
  });

  it('include what is in secret storage under any name, which the script still reads', async () => {
    const secretsOf = async () => ({ MAX_TOKENS: '1000' });
    open(
      { 'a.tool.js': tool('console.log(process.env.MAX_TOKENS, 21000); return process.env.MAX_TOKENS;') },
      { secretsOf },
    );
    const logs = [];
    assert.equal(
      valueOf(await workspace.run('a', {}, { onLog: ({ message }) => logs.push(message) })),
      '1000',
    );
    assert.deepEqual(logs, ['•••••• 21000']);
  });

  it('are masked in all of a failure, and exact in a successful value', async () => {
    const body = `const both = [params.passphrase, process.env.GITHUB_TOKEN];
      console.log(both); context.onProgress({ message: both.join() });
      try { require('fs').readFileSync(both.join()); } catch {}
      return { success: params.succeed, error: both.join(), both, [both[0]]: 1 };`;
    open({ 'a.tool.js': tool(body) });
    const seen = [];
    const note = (item) => seen.push(item);
    const options = { env: { GITHUB_TOKEN: 'hunter-1' }, onLog: note, onProgress: note };
    const failed = await workspace.run('a', { passphrase: 'hunter-2', succeed: false }, options);
    assert.deepEqual([failed.value.both, failed.denied.length, seen.length], [['••••••', '••••••'], 1, 2]);
    assert.doesNotMatch(JSON.stringify([failed, seen]), /hunter/);
    assertFails(failed, { code: 'PERMISSION_DENIED', hint: /has a secret in its name/ });
    const succeeded = await workspace.run('a', { passphrase: 'hunter-2', succeed: true }, options);
    assert.deepEqual(valueOf(succeeded).both, ['hunter-2', 'hunter-1']);
  });

  it('are masked where a problem quotes only their start', async () => {
    const inputJSONSchema = { type: 'object', properties: { apiKey: { type: 'string', pattern: '^sk-' } } };
    open({ 'main.ts': eidos('export const main = () => 1;', { inputJSONSchema }) });
    const outcome = await workspace.run('main', { apiKey: 'hunter2'.repeat(20) });
    assertFails(outcome, { problems: [{ path: 'apiKey', message: 'must match /^sk-/, but got "••••••…"' }] });
    assert.doesNotMatch(JSON.stringify(outcome), /hunter/);
  });

  it('include those of a tool that it calls', async () => {
    open({
      'outer.tool.js': tool(
        `const got = await this.api.callTool('inner', {}); console.log(got); return got;`,
      ),
      'inner.tool.js': tool('return process.env.API_KEY;'),
    });
    await workspace.setVariable('inner', 'API_KEY', 'hunter22');
    const [logs, masker] = [[], await maskerFor(workspace, await workspace.describe('outer'))];
    const value = valueOf(
      await workspace.run('outer', {}, { masker, onLog: ({ message }) => logs.push(message) }),
    );
    assert.deepEqual([value, masker.maskValue(value), logs], ['hunter22', '••••••', ['••••••']]);
  });

  it("stay out of a case's report and of a new case, while a case that quotes one still passes", async () => {
    const params = { key: 'hunter22' };
    const cases = [
      {
        name: 'quotes',
        params: { ...params, fail: true },
        expect: { error: 'TOOL_FAILED', message: 'no hunter22' },
      },
      { name: 'differs', params, expect: { value: 'other' } },
    ];
    open({
      'a.tool.js': tool('if (params.fail) throw new Error("no " + params.key); return params.key;'),
      'a.tool.cases.json': JSON.stringify({ version: 1, cases }),
    });
    const [script, file] = [await workspace.describe('a'), path.join(workspace.root, 'a.tool.cases.json')];
    const results = await runCaseFile(workspace, { file, scripts: [script] });
    assert.deepEqual(
      results.map(({ ok }) => ok),
      [true, false],
    );
    assert.doesNotMatch(JSON.stringify(results), /hunter/);
    const saving = saveCase(workspace, script, { name: 'new', params, outcome: { ok: true, value: 1 } });
    await assert.rejects(saving, /params\.key holds a secret/);
    assert.equal(JSON.parse(fs.readFileSync(file, 'utf8')).cases.length, 2);
  });
});
