import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { OUTPUT_BYTES } from '../../src/protocol/session-guest';
import { Workspace } from '../../src/workspace';
import { eventually } from '../editor/support/until';
import { makeFolder } from '../support/folders';
import { processesWith, toolWith, valueOf } from '../support/sandbox';
import { codeOf, ECHO_SERVER, FOREVER, py, sh, streamsOf, textOf, TOOLS } from './setup';

describe('a base sandbox', () => {
  let workspace, manager, box;
  before(async () => {
    const spy = toolWith('return [process.env.API_KEY ?? null, fs.existsSync(params.file)];');
    workspace = new Workspace({
      root: makeFolder({ ...TOOLS, 'spy.tool.js': spy, 'private.txt': '' }),
      home: makeFolder(),
    });
    manager = await workspace.newSessionManager();
    await manager.start();
  });
  beforeEach(async () => (box = await manager.create('base')));
  afterEach(() => manager.releaseAll());
  after(() => manager.stop().then(() => workspace.close()));

  it("sees neither the user's files nor Toolcrib's", async () => {
    const file = path.join(workspace.root, 'private.txt');
    const { stdout } = await sh(
      box,
      `ls ${file} ~/../session.json 2>/dev/null; touch /x /usr/x 2>&1 | grep -c Read-only`,
    );
    assert.equal(stdout, '2\n');
  });

  it("gives a workspace's tool none of the user's grants or secrets", async () => {
    const file = path.join(workspace.root, 'private.txt');
    await workspace.grant('spy', { read: [file] });
    await workspace.setVariable('spy', 'API_KEY', 'hunter2');
    assert.deepEqual(valueOf(await workspace.run('spy', { file })), ['hunter2', true]);
    assert.deepEqual(valueOf(await box.callTool('spy', { file })), [null, false]);
  });

  it('returns while a background program goes on, and takes calls side by side', async () => {
    await sh(box, 'mkfifo pipe; (cat pipe; echo late; touch survived) &');
    const waiting = sh(box, 'until [ -e survived ]; do sleep 0.02; done; echo seen');
    await sh(box, 'echo > pipe');
    assert.equal((await waiting).stdout, 'seen\n');
  });

  it('takes a long command, and cuts long output', async () => {
    const long = '好'.repeat(200_000);
    assert.equal((await sh(box, `cat <<'END'\n${long}\nEND`)).stdout, `${long}\n`);
    const { stdout, returncode } = await sh(box, `head -c ${OUTPUT_BYTES + 7} /dev/zero`);
    assert.deepEqual([stdout.slice(OUTPUT_BYTES), returncode], ['\n[7 more bytes were dropped]', '0']);
  });

  it('takes no command for an option of the shell', async () => {
    for (const start of ['-x', '+x', '--', '-']) {
      const { stdout, stderr } = await sh(box, `${start}; echo next`);
      assert.equal(stdout, 'next\n');
      assert.ok(stderr.includes(`${start}: `) && stderr.includes('not found'), stderr);
    }
    assert.equal((await sh(box, `-x; echo next # ${'x'.repeat(200_000)}`)).stdout, 'next\n');
    assert.equal((await py(box, '!-x; echo next')).stdout, 'next\n');
  });

  it('ends only the command or cell that is timed out or cancelled', async () => {
    await py(box, 'kept = 1');
    assert.equal(
      codeOf(await box.callTool('run_shell_command', { command: `sleep ${FOREVER}` }, { timeoutMs: 300 })),
      'TIMEOUT',
    );
    await eventually(() => assert.deepEqual(processesWith(FOREVER), []));
    const stop = new AbortController();
    const looping = box.callTool(
      'run_ipython_cell',
      { code: 'open("began", "w")\nwhile True: pass' },
      { signal: stop.signal },
    );
    await sh(box, 'until [ -e began ]; do sleep 0.02; done');
    stop.abort();
    assert.equal(codeOf(await looping), 'CANCELLED');
    assert.deepEqual(await py(box, 'print(kept)'), { stdout: '1\n' });
  });

  it('gives what a command or a cell had printed when its time ran out', async () => {
    await py(box, 'import sys, time');
    const late = async (name, args) => {
      const outcome = await box.callTool(name, args, { timeoutMs: 2000 });
      assert.deepEqual([codeOf(outcome), outcome.value.isError], ['TIMEOUT', true]);
      const { notice, ...streams } = streamsOf({ ok: true, value: outcome.value });
      assert.match(notice, /^TIMEOUT: It did not finish within 2 s/);
      return streams;
    };
    const [command, cell] = await Promise.all([
      late('run_shell_command', { command: 'printf "1\\né"; echo 2 >&2; sleep 600' }),
      late('run_ipython_cell', { code: 'print(3)\nprint(4, file=sys.stderr)\ntime.sleep(600)' }),
    ]);
    assert.deepEqual(command, { stdout: '1\né', stderr: '2\n' });
    assert.deepEqual(cell, { stdout: '3\n', stderr: '4\n' });
    assert.deepEqual(await py(box, 'print(5)'), { stdout: '5\n' });
    assert.deepEqual(await late('run_shell_command', { command: 'yes | head -c 100000; sleep 600' }), {
      stdout: `[34464 earlier characters were dropped]\n${'y\n'.repeat(32 * 1024)}`,
    });
  });

  it('never resumes a cell that was stopped while it awaited', async () => {
    const stop = new AbortController();
    const code = [
      'import asyncio',
      'gate, steps = asyncio.Event(), []',
      'asyncio.get_running_loop().call_soon(open, "began", "w")',
      'try:',
      '  await gate.wait()',
      '  steps.append("went on")',
      'finally:',
      '  steps.append("cleaned up")',
    ].join('\n');
    const waiting = box.callTool('run_ipython_cell', { code }, { signal: stop.signal });
    await sh(box, 'until [ -e began ]; do sleep 0.02; done');
    stop.abort();
    assert.equal(codeOf(await waiting), 'CANCELLED');
    assert.deepEqual(await py(box, 'gate.set()\nawait asyncio.sleep(0.01)\nprint(steps)'), {
      stdout: "['cleaned up']\n",
    });
  });

  it('runs cells as IPython does', async () => {
    await sh(box, 'echo "raise SystemExit" > linecache.py; echo "seven = 7" > mine.py');
    assert.deepEqual(
      await py(box, '\ufeffimport mine, sys\r\n!echo é\r\nprint("w", file=sys.stderr)\r\nmine.seven'),
      {
        stdout: 'é\nOut[1]: 7\n',
        stderr: 'w\n',
      },
    );
    assert.match(
      (await py(box, 'def f():\n  1 / 0\nf()')).stdout,
      /^Traceback.*\n {2}File "<cell 2>", line 3[^]*ZeroDivisionError/,
    );
    assert.match((await py(box, 'input()')).stdout, /EOFError/);
    assert.match((await py(box, 'if:')).stdout, /SyntaxError/);
    assert.equal((await py(box, 'async def g(): return _\nawait g()')).stdout, 'Out[5]: 7\n');
    assert.match((await py(box, 'import os; os._exit(1)')).notice, /state was lost/);
    assert.deepEqual(await py(box, '2'), { stdout: 'Out[1]: 2\n' });
  });

  it('runs a cell that is indented as a whole', async () => {
    const printed = async (code) => (await py(box, code)).stdout;
    assert.equal(
      await printed('\n    def f():\n        return 2\n\n    !echo 1\n    f()\n  '),
      '1\nOut[1]: 2\n',
    );
    assert.equal(await printed('# note\r\n\ts = """a\r\nb"""\r\n\tprint(s)'), 'a\nb\n');
    assert.equal(await printed('  # note\nif True:\n  print(3)'), '3\n');
    assert.match(await printed('\n  x = 0\n  1 / x'), /line 3, in <module>\n {4}1 \/ x\n/);
    assert.match(await printed('x = 1\n  y = 2'), /IndentationError/);
  });

  it('starts added MCP servers inside itself, and again after a stop', async () => {
    const echo = (GREETING) => ({
      echo: { command: process.execPath, args: ['-e', ECHO_SERVER], env: { GREETING } },
    });
    await assert.rejects(
      box.addMcpServers({ ...echo('hi'), broken: { command: 'sh', args: ['-c', 'echo oops >&2'] } }),
      /broken.*oops/,
    );
    await box.addMcpServers(echo('skipped'));
    assert.equal(textOf(await box.callTool('greet')), 'hi from /workspace');
    await box.addMcpServers(echo('hello'), true);
    await box.stop();
    assert.equal(box.state, 'stopped');
    assert.match(textOf(await box.callTool('greet')), /^hello from \/workspace\n.*because it was stopped/);
    assert.deepEqual([...(await box.toolsByGroup()).keys()], ['generic', 'echo']);
  });

  it('cancels calls on release, and removes even read-only folders', async () => {
    await sh(box, 'mkdir -p a/b && chmod 0 a/b a');
    const sleeping = box.callTool('run_shell_command', { command: 'sleep 600' });
    await manager.releaseSandbox(box.id);
    assert.equal(codeOf(await sleeping), 'CANCELLED');
    assert.deepEqual(fs.readdirSync(path.join(manager.home, 'sessions')), []);
  });
});
