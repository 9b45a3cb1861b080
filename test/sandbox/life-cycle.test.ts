import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { shippedFile } from '../../src/shipped';
import { until } from '../editor/support/until';
import { makeFolder, writeFiles } from '../support/folders';
import { atEachLevel, processesWith, toolWith, valueOf } from '../support/sandbox';

const FAULTS = [
  ['an endless loop', 'for (;;);', 'TIMEOUT', { timeoutMs: 500 }],
  ['a promise that never settles', 'await new Promise(() => {});', 'TIMEOUT', { timeoutMs: 500 }],
  ['process.exit', 'process.exit(0);', 'CRASHED'],
  [
    'a throw in a timer',
    `await new Promise(() => setTimeout(() => { throw new Error('late'); }));`,
    'TOOL_FAILED',
  ],
  [
    'a full heap',
    'const all = []; for (;;) all.push(new Array(1e5).fill(0));',
    'OUT_OF_MEMORY',
    { memoryMiB: 96 },
  ],
  ['too many Buffers', 'this.held = Buffer.alloc(400e6, 1);', 'OUT_OF_MEMORY', { memoryMiB: 96 }],
  [
    'garbage on the channel',
    `fs.writeSync(4, Buffer.from('04000000ffffffff7b7b7b7b', 'hex')); for (;;);`,
    'CRASHED',
  ],
  ['a huge result', `return 'x'.repeat(33 * 2 ** 20);`, 'TOO_LARGE'],
];

atEachLevel('The life of a child', (_level, open) => {
  for (const [fault, body, code, options] of FAULTS) {
    it(`ends ${fault} in ${code}, and the next call works`, async () => {
      const workspace = open({ 't.tool.js': toolWith(`if (params.fail) { ${body} } return 'fine';`) });
      assert.equal((await workspace.run('t', { fail: true }, options)).error?.code, code);
      assert.equal(valueOf(await workspace.run('t')), 'fine');
    });
  }

  it('has a heap that follows its memory limit', async () => {
    const workspace = open({
      't.tool.js': toolWith("return require('v8').getHeapStatistics().heap_size_limit;"),
    });
    const heapMiB = async (memoryMiB) => valueOf(await workspace.run('t', {}, { memoryMiB })) / 2 ** 20;
    assert.equal((await heapMiB(500)) - (await heapMiB(200)), 300);
  });

  it('cancels, telling the script first, and leaves a call beside it alone', async () => {
    const body = `context.signal.onabort = () => console.log('told');
      context.onProgress({ step: 1 });
      await new Promise((done) => setTimeout(done, params.ms));
      return 'done';`;
    const workspace = open({ 't.tool.js': toolWith(body) });
    const stop = new AbortController();
    const logs = [];
    const options = {
      signal: stop.signal,
      onProgress: () => stop.abort(),
      onLog: ({ message }) => logs.push(message),
    };
    const [cancelled, other] = await Promise.all([
      workspace.run('t', { ms: 1e5 }, options),
      workspace.run('t', { ms: 600 }),
    ]);
    assert.deepEqual([cancelled.error.code, valueOf(other), logs], ['CANCELLED', 'done', ['told']]);
  });

  it("logs an error with the script's frames and none of the guest's", async () => {
    const workspace = open({ 't.tool.js': toolWith(`console.error(new Error('logged'));`) });
    let logged;
    await workspace.run('t', {}, { onLog: ({ message }) => (logged = message) });
    assert.match(logged, /t\.tool\.js:3/);
    assert.doesNotMatch(logged, /guest-script/);
  });

  it('stays warm until the script, an import, its grants or its variables change', async () => {
    const script = (mark) =>
      toolWith(`return [this.calls = (this.calls ?? 0) + 1, '${mark}', require('./word')];`);
    const workspace = open({ 't.tool.js': script('a'), 'word.js': 'module.exports = 1;' });
    const next = async () => valueOf(await workspace.run('t'));
    assert.deepEqual(
      [await next(), await next()],
      [
        [1, 'a', 1],
        [2, 'a', 1],
      ],
    );
    writeFiles(workspace.root, { 't.tool.js': script('b') });
    assert.deepEqual(await next(), [1, 'b', 1]);
    writeFiles(workspace.root, { 'word.js': 'module.exports = 2;' });
    assert.deepEqual(await next(), [1, 'b', 2]);
    await workspace.grant('t', { run: true });
    assert.deepEqual(await next(), [1, 'b', 2]);
    await workspace.setVariable('t', 'A', '1');
    assert.deepEqual(
      [await next(), await next()],
      [
        [1, 'b', 2],
        [2, 'b', 2],
      ],
    );
  });

  it('settles a running call when the workspace closes, and removes its temporary folder', async () => {
    const workspace = open({ 't.tool.js': toolWith(`console.log(require('os').tmpdir()); for (;;);`) });
    let tmp;
    const outcome = await workspace.run(
      't',
      {},
      { onLog: ({ message }) => void ((tmp = message), workspace.close()) },
    );
    await workspace.close();
    assert.deepEqual([outcome.error.code, fs.existsSync(tmp)], ['CANCELLED', false]);
  });

  it('cancels a first call, and a first query, at whichever step of their start the workspace closes', async () => {
    for (let turns = 0; turns < 6; turns++) {
      const workspace = open({ 't.tool.js': toolWith('for (;;);') });
      const outcomes = Promise.all([workspace.run('t'), workspace.query('select 1')]);
      for (let turn = 0; turn < turns; turn++) await nextTurn();
      await workspace.close();
      assert.deepEqual(
        (await outcomes).map(({ error }) => error?.code),
        ['CANCELLED', 'CANCELLED'],
      );
    }
  });

  if (process.platform !== 'linux') return;

  it('dies with a host that is killed, in an endless loop and with a program running', async () => {
    const mark = randomUUID();
    const body = `require('child_process').spawn('sleep', ['100']); console.log('up'); for (;;);`;
    const root = makeFolder({ 't.tool.js': toolWith(body) });
    // The locale is one of the few variables that reach every descendant.
    const env = { ...process.env, TOOLCRIB_HOME: makeFolder(), LC_PAPER: mark };
    const host = spawn(process.execPath, [shippedFile('cli.js'), 'run', 't', '--allow-run'], {
      cwd: root,
      env,
    });
    await once(host.stderr, 'data');
    assert.ok(processesWith(mark).length >= 3);
    host.kill('SIGKILL');
    await until('every child to end', () => processesWith(mark).length === 0);
  });
});
