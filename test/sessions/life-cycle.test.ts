import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { processTree } from '../../src/sandbox/process-tree';
import { createEnvironmentManager } from '../../src/frontends/library/sessions';
import { findSessions } from '../../src/sessions/control/client';
import { shippedFile } from '../../src/shipped';
import { openSessions } from '../../src/workspace';
import { eventually, until } from '../editor/support/until';
import { makeFolder } from '../support/folders';
import { processesWith, valueOf } from '../support/sandbox';
import { codeOf, FOREVER, HOME, py, servicesForEachTest, sessionFolders, sh, textOf, TOOLS } from './setup';

const base = async (service, sessionId = 'one') =>
  (await service.connect({ sessionId, sandboxTypes: ['base'] }))[0];

const HUNDRED_SESSIONS = `
const { SandboxService } = require(${JSON.stringify(shippedFile('index.js'))});
const service = new SandboxService({ home: process.argv[1] });
const each = (work) => Promise.all(Array.from({ length: 100 }, (_, index) => work(String(index))));
const sh = async (sessionId, command) => {
  const [box] = await service.connect({ sessionId, userId: 'u', sandboxTypes: ['base'] });
  return (await box.callTool('run_shell_command', { command })).value.content[0].text;
};
process.stdin.on('end', () => service.stop().then(() => console.log('stopped'))).resume();
setInterval(() => {}, 1000);
service.start()
  .then(() => each((id) => sh(id, 'printf ' + id + ' >> mine; setsid sleep 600 >/dev/null 2>&1 &')))
  .then(() => each((id) => sh(id, 'cat mine')))
  .then((answers) => console.log(JSON.stringify(answers)));`;

function isRunning(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

function withVariable(name, value) {
  const old = process.env[name];
  beforeEach(() => void (process.env[name] = value()));
  afterEach(() => void (old === undefined ? delete process.env[name] : (process.env[name] = old)));
}

describe('the life of sessions', function () {
  this.timeout(180_000);
  const start = servicesForEachTest();

  describe('a hundred at once', () => {
    let home, child, started;
    beforeEach(async () => {
      home = makeFolder();
      child = spawn(process.execPath, ['-e', HUNDRED_SESSIONS, home], {
        stdio: ['pipe', 'pipe', 'inherit'],
      });
      const [answers] = await once(child.stdout, 'data');
      assert.deepEqual(
        JSON.parse(answers),
        Array.from({ length: 100 }, (_, index) => String(index)),
      );
      started = processTree(child.pid).filter((pid) => pid !== child.pid && isRunning(pid));
      assert.ok(started.length >= 400, `${started.length} processes`);
    });
    afterEach(() => void child.kill('SIGKILL'));

    it('leave no process and no file after stop', async () => {
      child.stdin.end();
      await once(child.stdout, 'data');
      assert.deepEqual(sessionFolders(home), []);
      await eventually(() => assert.deepEqual(started.filter(isRunning), []));
    });

    it('leave no process after SIGKILL, and the next start clears their files', async () => {
      await start({ home });
      assert.equal(sessionFolders(home).length, 100);
      child.kill('SIGKILL');
      await once(child, 'exit');
      await eventually(() => assert.deepEqual(started.filter(isRunning), []));
      await start({ home });
      assert.deepEqual(sessionFolders(home), []);
    });
  });

  it('ends the processes of an idle session, unless a terminal is open', async () => {
    const home = makeFolder();
    const service = await start({ home, idleMs: 1000 });
    const states = async () =>
      (await findSessions(home)).map(({ sandboxes }) => sandboxes[0].summary.state).join();
    await base(service, 'watched');
    let screen = '';
    const terminal = (await findSessions(home))[0].sandboxes[0].openTerminal(
      { rows: 10, columns: 99 },
      (text) => (screen += text),
    );
    const idle = await base(service, 'idle');
    await py(idle, 'gone = open("kept", "w").write("here")');
    await until('one session to rest', async () => (await states()) === 'running,stopped');

    terminal.resize({ rows: 11, columns: 77 });
    terminal.type('stty size; pwd; exit\r');
    await terminal.ended;
    assert.match(screen, /11 77\r\n\/workspace\r\n/);
    const { stdout, notice } = await sh(idle, 'cat kept');
    assert.deepEqual([stdout, /state was lost, because the session was idle/.test(notice)], ['here', true]);
    await until('both to rest', async () => (await states()) === 'stopped,stopped');
  });

  it('refuses a session past the limit, until one is released', async () => {
    const service = await start({ maxSessions: 2 });
    const tries = await Promise.allSettled(['a', 'b', 'c'].map((id) => base(service, id)));
    assert.deepEqual(
      tries.map(({ reason }) => reason?.code),
      [undefined, undefined, 'TOO_LARGE'],
    );
    assert.match(tries[2].reason.message, /limit is 2 sessions/);
    await service.release({ sessionId: 'a' });
    assert.equal((await base(service, 'c')).type, 'base');
  });

  it('refuses bad requests, and names the cause', async () => {
    const service = await start();
    for (const [request, code, message] of [
      [undefined, 'INVALID_PARAMS', /sessionId must be text/],
      [{ sessionId: 's', userId: 7 }, 'INVALID_PARAMS', /userId must be text/],
      [{ sessionId: 's', sandboxTypes: 'base' }, 'INVALID_PARAMS', /sandboxTypes must be a list/],
      [{ sessionId: 's', tools: ['nope'] }, 'NOT_FOUND', /no tool "nope"/],
    ])
      await assert.rejects(service.connect(request), { code, message });
    await assert.rejects(start({ allow: { net: 'example.com' } }), { code: 'INVALID_PARAMS' });
    await assert.rejects(start({ workspace: path.join(HOME, 'missing') }), { code: 'NOT_FOUND' });
  });

  it('leaves nothing of a connect that stop overtakes', async () => {
    const home = makeFolder();
    const service = await start({ home });
    const connecting = assert.rejects(base(service), { code: 'CANCELLED' });
    while (sessionFolders(home).length === 0) await new Promise(setImmediate);
    await service.stop();
    await connecting;
    assert.deepEqual(sessionFolders(home), []);
    await eventually(() => assert.deepEqual(processesWith(home), []));
  });

  it('hands kept sessions to the next manager of that name only', async () => {
    const home = makeFolder();
    const managers = await Promise.all(
      ['mine', 'other', 'mine'].map((keptFor) => openSessions({ home, keptFor })),
    );
    try {
      await managers[0].start();
      const { id } = await managers[0].create('base', { key: 'k' });
      await sh(managers[0].find(id), 'echo kept > file');
      await managers[0].stop();
      await start({ home });
      for (const manager of managers.slice(1)) await manager.start();
      assert.deepEqual(
        managers.slice(1).map((manager) => manager.keys()),
        [[], ['k']],
      );
      assert.equal((await sh(managers[2].find(id), 'cat file')).stdout, 'kept\n');
    } finally {
      await Promise.all(managers.map((manager) => manager.stop()));
    }
  });

  describe('with no options', () => {
    withVariable('TOOLCRIB_HOME', makeFolder);

    it('has a default service', async () => {
      await using manager = await createEnvironmentManager();
      const [box] = await manager.connectSandbox({ sessionId: 's', userId: 'u', envTypes: ['base'] });
      assert.deepEqual(
        (await box.listTools()).map(({ name }) => name),
        ['run_shell_command', 'run_ipython_cell'],
      );
    });
  });

  describe('with no browser', () => {
    withVariable('TOOLCRIB_BROWSER', () => '/no/such/browser');

    it('undoes the half of a connect that worked, and keeps what was there', async () => {
      const home = makeFolder();
      const service = await start({ home });
      const both = () =>
        assert.rejects(
          service.connect({ sessionId: 'one', sandboxTypes: ['base', 'browser'] }),
          /no\/such\/browser/,
        );
      await both();
      assert.deepEqual(sessionFolders(home), []);
      await eventually(() => assert.deepEqual(processesWith(home), []));
      const box = await base(service);
      await both();
      assert.deepEqual(await service.connect({ sessionId: 'one' }), [box]);
    });
  });

  describe('on a machine with a /workspace of its own', () => {
    withVariable('PATH', () => `${process.env.PATH}:/workspace/bin`);

    it('keeps the real name of the folder, and maps /workspace in paths', async () => {
      const box = await base(await start({ workspace: makeFolder(TOOLS) }));
      const { stdout } = await sh(box, 'printf hi > a && touch /tmp/b && printf %s "$PWD"');
      assert.ok(stdout.startsWith(HOME), stdout);
      assert.deepEqual(valueOf(await box.callTool('peek', { file: '/workspace/a' })), {
        cwd: stdout,
        text: 'hi',
      });
    });
  });

  describe('at level process', () => {
    withVariable('TOOLCRIB_SANDBOX', () => 'process');

    it("has the workspace's tools, but no shell", async () => {
      const box = await base(await start({ workspace: makeFolder(TOOLS) }));
      assert.equal(
        codeOf(await box.callTool('run_shell_command', { command: 'true' })),
        'SANDBOX_UNAVAILABLE',
      );
      assert.deepEqual(valueOf(await box.callTool('count')), { count: 1 });
    });

    it('runs programs when told to by name, and maps /workspace in paths', async () => {
      const service = await start({ workspace: makeFolder(TOOLS), unconfined: true });
      const [box] = await service.connect({ sessionId: 'one', tools: ['write_file'] });
      valueOf(await box.callTool('write_file', { path: '/workspace/a', content: '/workspace/b' }));
      assert.equal(
        textOf(await box.callTool('read_multiple_files', { paths: ['/workspace/a'] })).includes(
          '\n/workspace/b',
        ),
        true,
      );
      assert.equal(valueOf(await box.callTool('peek', { file: '/workspace/a' })).text, '/workspace/b');
      assert.equal((await sh(box, `cat a; sleep ${FOREVER} &`)).stdout, '/workspace/b');
      await service.stop();
      await eventually(() => assert.deepEqual(processesWith(FOREVER), []));
    });
  });
});
