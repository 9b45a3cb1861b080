import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';
import { promptxTool } from './tools';

const STACK = /^\s+at .*(cli\.js|node:internal)/m;

describe('toolcrib run', () => {
  let root, cli;

  before(() => {
    root = makeFolder({
      'tools/echo.tool.js': promptxTool('echo', 'return params;'),
      'chatty.tool.js': promptxTool(
        'chatty',
        "console.log('\\x1b]0;title\\x07hello'); context.onProgress({ step: 1, total: 2, message: 'half' }); return '\\x1b[2Jdone\\x9b';",
      ),
      'throws.tool.js': promptxTool('throws', "\nthrow new Error('no luck');"),
      'waits.tool.js': promptxTool('waits', "console.log('started'); await new Promise(() => {});"),
      'big.tool.js': promptxTool('big', "return 'x'.repeat(5e6);"),
      'reads.tool.js': promptxTool('reads', "return require('fs').readFileSync('notes/a.txt', 'utf8');"),
      'vars.tool.js': promptxTool('vars', 'return [process.env.ONE, process.env.TWO, process.env.THREE];'),
      'notes/a.txt': 'a note',
    });
    cli = commandLine(root);
  });

  it('takes a name, a reference or a file, under either name of the command', async () => {
    for (const args of [
      ['run', 'echo'],
      ['tool', '@tool://echo'],
      ['run', 'tools/echo.tool.js'],
    ]) {
      const { code, document } = await cli.json([...args, '--params', '{"a":1}']);
      assert.deepEqual([code, document.ok, document.value], [0, true, { a: 1 }]);
    }
  });

  it('finds a file from the current folder too, and starts --allow paths at the workspace', async () => {
    const cwd = path.join(root, 'tools');
    assert.deepEqual(
      (await cli.json(['--workspace', '..', 'run', 'echo.tool.js'], { cwd })).document.value,
      {},
    );
    const allowed = await cli.json(['run', 'reads', '--workspace', '..', '--allow-read', 'notes'], { cwd });
    assert.equal(allowed.document.value, 'a note');
    const { code, stderr } = await cli.run(['run', 'reads']);
    assert.equal(code, 1);
    assert.match(stderr, /^PERMISSION_DENIED[^]*denied: read .*a\.txt\nhint: .*toolcrib grant/);
  });

  it('finds FILE#EXPORT from the current folder too', async () => {
    const tool = (name) =>
      `export const ${name} = { description: 'A word.', inputSchema: { type: 'object' }, execute: () => '${name}' };`;
    const cwd = path.join(makeFolder({ 'lib/words.js': tool('one') + tool('two') }), 'lib');
    const { document } = await cli.json(['--workspace', '..', 'run', 'words.js#two'], { cwd });
    assert.equal(document.value, 'two', JSON.stringify(document));
  });

  it('reads parameters from standard input, and from a file however it was saved', async () => {
    const text = '{\r\n  "word": "café 你好"\r\n}\r\n';
    const utf16 = Buffer.from(`\uFEFF${text}`, 'utf16le');
    for (const saved of [`\uFEFF${text}`, utf16, Buffer.from(utf16).swap16()]) {
      const file = path.join(makeFolder({ '参数 1.json': saved }), '参数 1.json');
      assert.deepEqual((await cli.json(['run', 'echo', '--params-file', file])).document.value, {
        word: 'café 你好',
      });
    }
    const piped = await cli.json(['run', 'echo', '--params-file', '-'], { input: text });
    assert.deepEqual(piped.document.value, { word: 'café 你好' });
  });

  it('says where parameters are broken', async () => {
    const files = writeFiles(makeFolder(), {
      comma: '{\n  "a": 1,\n}',
      latin: Buffer.from('{\n"a": "café"}', 'latin1'),
      empty: '',
    });
    for (const [args, message] of [
      [['--params', '{"a": }'], /--params .* line 1, column 7: a value is expected/],
      [['--params-file', path.join(files, 'comma')], /line 3, column 1/],
      [['--params-file', path.join(files, 'latin')], /Line 2 .* UTF-8/],
      [['--params-file', path.join(files, 'empty')], /a value is expected/],
      [['--params-file', path.join(files, 'absent')], /absent: there is no such file/],
    ]) {
      const { code, document } = await cli.json(['run', 'echo', ...args]);
      assert.deepEqual([code, document.ok, document.error.code], [1, false, 'INVALID_PARAMS']);
      assert.match(document.error.message, message);
    }
  });

  it("keeps logs and progress off standard output, and a script's control sequences off the terminal", async () => {
    assert.deepEqual(await cli.run(['run', 'chatty']), {
      code: 0,
      stdout: 'done\n',
      stderr: 'info: hello\n[1/2] half\n',
    });
    const { document, stdout } = await cli.json(['run', 'chatty']);
    assert.equal(document.value, '\x1b[2Jdone\x9b');
    assert.match(stdout, /^[ -~]+\n$/);
  });

  it('shows a failure as code, cause, place and hint', async () => {
    const thrown = await cli.run(['run', 'throws']);
    assert.deepEqual([thrown.code, thrown.stdout], [1, '']);
    assert.match(thrown.stderr, /^TOOL_FAILED: .*no luck\n {2}at throws\.tool\.js:4:\d+\nhint: ./);
    const unknown = await cli.run(['run', 'ecko']);
    assert.match(unknown.stderr, /^NOT_FOUND: [^]*echo/);
    assert.doesNotMatch(thrown.stderr + unknown.stderr, STACK);
  });

  it('passes only the variables that --env names', async () => {
    const env = { TWO: 'passed', THREE: 'private' };
    const { document } = await cli.json(['run', 'vars', '--env', 'ONE=a=b', '--env', 'TWO'], { env });
    assert.deepEqual(document.value, ['a=b', 'passed', null]);
  });

  it('ends at --timeout', async () => {
    assert.equal((await cli.json(['run', 'waits', '--timeout', '0.3'])).document.error.code, 'TIMEOUT');
  });

  it('is cancelled by Ctrl-C, which a terminal sends to the whole group', async function () {
    if (process.platform === 'win32') this.skip();
    const { child, ended } = cli.start(['run', 'waits', '--json'], { detached: true });
    await once(child.stderr, 'data');
    process.kill(-child.pid, 'SIGINT');
    const { code, stdout } = await ended;
    assert.deepEqual([code, JSON.parse(stdout).error.code], [1, 'CANCELLED']);
  });

  it('hands a pipe all of a large result, and does not mind a reader that leaves', async () => {
    assert.equal((await cli.json(['run', 'big'])).document.value.length, 5e6);
    const { child, ended } = cli.start(['run', 'big']);
    child.stdout.once('data', () => child.stdout.destroy());
    const { code, stderr } = await ended;
    assert.deepEqual([code, stderr], [0, '']);
  });

  it('writes nothing into the workspace', () => {
    assert.deepEqual(
      fs.readdirSync(root).filter((name) => !name.endsWith('.tool.js')),
      ['notes', 'tools'],
    );
  });
});
