import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { saveCase } from '../../src/cases/save';
import { Workspace } from '../../src/workspace';
import { eidos, tool } from '../run/setup';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';

const cases = (...list) => JSON.stringify({ version: 1, cases: list }, undefined, 2);
const verdicts = ({ document }) => document.cases.map(({ name, ok }) => `${ok ? 'ok' : 'failed'} ${name}`);
const ECHO = tool('if (params.fail) throw new Error("asked to"); return params;');

describe('toolcrib test', () => {
  it('judges values, matches and errors in both formats, and reports to JUnit', async () => {
    const root = makeFolder({
      'echo.tool.js': ECHO,
      'echo.tool.cases.json': cases(
        { name: 'value', params: { a: [1] }, expect: { value: { a: [1] } } },
        { name: 'match', params: { a: { b: 1, c: 2 } }, expect: { match: { a: { b: 1 } } } },
        { name: 'error', params: { fail: true }, expect: { error: 'TOOL_FAILED' } },
        { name: 'ignored', params: { a: [{ t: 1 }] }, expect: { value: { a: [{}] } }, ignore: ['a[*].t'] },
        { name: '<extra> & \u0007', params: { a: 1, b: 2 }, expect: { value: { a: 1 } } },
        { name: 'no error', expect: { error: 'TOOL_FAILED' } },
      ),
      '子 folder/main.ts': eidos('export function main() { return "hi"; }'),
      '子 folder/main.cases.json': cases({ name: 'greets', expect: { value: 'hi' } }),
    });
    const result = await commandLine(root).json(['test', '--junit', 'out/report.xml']);
    assert.deepEqual(verdicts(result), [
      ...['ok value', 'ok match', 'ok error', 'ok ignored'],
      ...['failed <extra> & \u0007', 'failed no error', 'ok greets'],
    ]);
    assert.deepEqual([result.code, result.document.passed, result.document.failed], [1, 5, 2]);
    assert.equal(result.document.cases[4].message, 'b: expected nothing, got 2');
    assert.equal(result.document.cases[6].file, path.join('子 folder', 'main.cases.json'));
    const report = fs.readFileSync(path.join(root, 'out/report.xml'), 'utf8');
    assert.match(report, /<testsuites name="toolcrib" tests="7" failures="2"/);
    assert.match(report, /name="&#60;extra&#62; &#38; \ufffd"/);
    for (const target of ['子 folder', 'main', '子 folder/main.cases.json'])
      assert.deepEqual(verdicts(await commandLine(root).json(['test', target])), ['ok greets']);
  });

  it("runs a file in order with empty storage and its own ${tmp}, and leaves the user's storage alone", async () => {
    const root = makeFolder({
      'count.tool.js': tool(`const n = (this.api.storage.getItem('n') ?? 0) + 1;
        this.api.storage.setItem('n', n);
        if (params.log) require('fs').appendFileSync(params.log, 'x');
        return [n, params.log && require('fs').readFileSync(params.log, 'utf8'), process.cwd()];`),
      'count.cases.json': cases(
        { name: 'first', params: { log: '${tmp}/log' }, expect: { value: [1, 'x', '${workspace}'] } },
        { name: 'second', params: { log: '${tmp}/log' }, expect: { value: [2, 'xx', '${workspace}'] } },
      ),
    });
    const cli = commandLine(root);
    await cli.run(['run', 'count']);
    assert.deepEqual(verdicts(await cli.json(['test'])), ['ok first', 'ok second']);
    assert.equal((await cli.json(['run', 'count'])).document.value[0], 2);
  });

  it('updates changed results, keeps comments and encoding, and never records a new failure', async () => {
    const text = `\ufeff{\r\n\t// kept\r\n\t"version": 1,\r\n\t"cases": [\r\n${[
      '{ "name": "old", "params": { "a": 2, "b": 3 }, "expect": { "match": { "a": 1 } } }',
      '{ "name": "new", "params": { "p": "${tmp}/é" } }',
      '{ "name": "broken", "params": { "fail": true }, "expect": { "value": 1 } }',
    ].join(',\r\n')}]\r\n}`;
    const root = makeFolder({ 'echo.tool.js': ECHO, 'echo.tool.cases.json': Buffer.from(text, 'utf16le') });
    const cli = commandLine(root);
    assert.match((await cli.run(['test', '--update'])).stdout, /2 passed, 1 failed, 2 updated/);
    const updated = fs.readFileSync(path.join(root, 'echo.tool.cases.json'), 'utf16le');
    assert.match(updated, /^\ufeff\{\r\n\t\/\/ kept/);
    assert.doesNotMatch(updated, /[^\r]\n/);
    assert.match(updated.replace(/\s/g, ''), /"match":\{"a":2\}.*"value":\{"p":"\$\{tmp\}\/é"\}/);
    assert.deepEqual(verdicts(await cli.json(['test'])), ['ok old', 'ok new', 'failed broken']);
  });

  it('lists updated cases in the order of the file, at the lines that they have afterwards', async () => {
    const list = [
      { name: 'new', params: { a: [1, 2] } },
      { name: 'broken', params: { fail: true }, expect: { value: 1 } },
    ];
    const root = makeFolder({
      'echo.tool.js': ECHO,
      'echo.tool.cases.json': JSON.stringify({ version: 1, cases: list }),
    });
    const read = (name) => fs.readFileSync(path.join(root, name), 'utf8');
    const result = await commandLine(root).json(['test', '--update', '--junit', 'report.xml']);
    assert.deepEqual(verdicts(result), ['ok new', 'failed broken']);
    const line = Number(/name="broken".* line="(\d+)"/.exec(read('report.xml'))[1]);
    const below = read('echo.tool.cases.json')
      .split('\n')
      .slice(line - 1);
    assert.ok(line > 1);
    assert.match(below.join(''), /^\s*\{\s*"name": "broken"/);
  });

  it('does not update a match by dropping a field that has gone', async () => {
    const root = makeFolder({
      'echo.tool.js': ECHO,
      'echo.tool.cases.json': cases(
        { name: 'renamed', params: { b: 1 }, expect: { match: { a: 1 } } },
        { name: 'nested', params: { a: [{ c: 1 }] }, expect: { match: { a: [{ b: 1 }] } } },
        { name: 'shorter', params: { a: [1] }, expect: { match: { a: [1, 2] } } },
      ),
    });
    const updated = await commandLine(root).json(['test', '--update']);
    assert.deepEqual(verdicts(updated), ['failed renamed', 'failed nested', 'ok shorter']);
    assert.equal(updated.document.cases[0].message, 'a: expected 1, got nothing');
  });

  it('grants nothing by itself, and hands --env only to scripts that declare it, masked', async () => {
    const permissions = { read: ['notes.txt'] };
    const environment = { properties: { API_KEY: { type: 'string' } } };
    const root = makeFolder({
      'notes.txt': 'note',
      'main.js': eidos(
        'export const main = () => [require("fs").readFileSync("notes.txt", "utf8"), process.env.API_KEY, process.env.OTHER];',
        {},
        { permissions, environment },
      ),
      'main.cases.json': cases(
        { name: 'reads', expect: { value: ['note', 'wrong', null] } },
        { name: 'has a dummy', env: { API_KEY: 'dummy' }, expect: { value: ['note', 'dummy', null] } },
      ),
    });
    const cli = commandLine(root);
    assert.match(
      (await cli.json(['test'])).document.cases[0].message,
      /PERMISSION_DENIED.*\n.*toolcrib grant/,
    );
    const flags = ['test', '--allow-declared', '--env', 'API_KEY=hunter22', '--env', 'OTHER=1'];
    const [reads, dummy] = (await cli.json(flags)).document.cases;
    assert.equal(reads.message, '[1]: expected "wrong", got "••••••"');
    assert.equal(dummy.ok, true, dummy.message);
    assert.equal((await cli.json([...flags, '--update'])).document.cases[0].ok, true);
    assert.doesNotMatch(fs.readFileSync(path.join(root, 'main.cases.json'), 'utf8'), /hunter22/);
  });

  it('fails on a file that cannot run, leaves it alone, and runs the rest', async () => {
    const bad = {
      'newer.cases.json': '{ "version": 2, "cases": [{ "name": "a" }] }',
      'huge.cases.json': cases({ name: 'a', params: 'x'.repeat(5 << 20) }),
      'lost.cases.json': cases({ name: 'a' }),
    };
    const root = makeFolder({
      ...bad,
      ...{ 'newer.tool.js': ECHO, 'huge.tool.js': ECHO, 'ok.tool.js': ECHO },
      'ok.cases.json': cases({ name: 'fine', expect: { value: {} } }),
      'foreign.cases.json': '[1, 2]',
    });
    const { document } = await commandLine(root).json(['test', '--update']);
    const messages = document.cases.map(({ message }) => message);
    [/limit of 4 MiB/, /No script beside lost/, /newer Toolcrib/, /^$/].forEach((pattern, at) =>
      assert.match(messages[at], pattern),
    );
    assert.equal(messages.length, 4);
    for (const [name, text] of Object.entries(bad))
      assert.equal(fs.readFileSync(path.join(root, name), 'utf8'), text);
  });

  it('fails where there is no case', async () => {
    const { code, document, stderr } = await commandLine(makeFolder({ 'a.tool.js': ECHO })).json(['test']);
    assert.deepEqual([code, document], [1, { passed: 0, failed: 0, cases: [] }]);
    assert.match(stderr, /No case was found/);
  });

  it('saves the message of a failure, without secrets, and then fails on another crash', async () => {
    const body = `throw new Error('no customer in ' + process.cwd() + ' for ' + process.env.API_KEY);`;
    const root = makeFolder({ 'find.tool.js': tool(body) });
    const cli = commandLine(root);
    const workspace = new Workspace({ root, home: cli.home });
    try {
      await workspace.setVariable('find', 'API_KEY', 'hunter22');
      const outcome = await workspace.run('find');
      const { file } = await saveCase(workspace, await workspace.describe('find'), {
        name: 'missing',
        outcome,
      });
      assert.deepEqual(JSON.parse(fs.readFileSync(file, 'utf8')).cases[0].expect, {
        error: 'TOOL_FAILED',
        message: 'no customer in ${workspace} for',
      });
    } finally {
      await workspace.close();
    }
    assert.deepEqual(verdicts(await cli.json(['test'])), ['ok missing']);
    writeFiles(root, { 'find.tool.js': tool(body.replace('Error', 'Eror')) });
    const { code, document } = await cli.json(['test']);
    assert.equal(code, 1);
    assert.match(document.cases[0].message, /"no customer in .*but got TOOL_FAILED: Eror is not defined/);
  });

  it('records an error with its message, and refuses a message that could check nothing', async () => {
    const root = makeFolder({
      ...{ 'a.tool.js': ECHO, 'b.tool.js': ECHO, 'c.tool.js': ECHO },
      'a.cases.json': cases({ name: 'new', params: { fail: true } }),
      'b.cases.json': cases({ name: 'b', expect: { value: {}, message: 'x' } }),
      'c.cases.json': cases({ name: 'c', expect: { error: 'TOOL_FAILED', message: '' } }),
    });
    const [, b, c] = (await commandLine(root).json(['test', '--update'])).document.cases;
    const { expect } = JSON.parse(fs.readFileSync(path.join(root, 'a.cases.json'), 'utf8')).cases[0];
    assert.deepEqual(expect, { error: 'TOOL_FAILED', message: 'asked to' });
    assert.match(b.message, /"message" needs an "error"/);
    assert.match(c.message, /"message" must be a text/);
  });

  it('fails on the cases that a moved script left alone in their folder', async () => {
    const fine = cases({ name: 'fine', expect: { value: {} } });
    const root = makeFolder({
      ...{ 'tools/ok.tool.js': ECHO, 'tools/ok.cases.json': fine },
      ...{ 'tools/new/moved.tool.js': ECHO, 'tools/old/moved.cases.json': fine },
      'node_modules/other/theirs.cases.json': fine,
    });
    for (const targets of [[], ['tools']]) {
      const result = await commandLine(root).json(['test', ...targets]);
      assert.deepEqual([result.code, verdicts(result)], [1, ['ok fine', 'failed moved.cases.json']]);
    }
  });
});
