import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { makeFolder } from '../support/folders';
import { atEachLevel, startServer, toolWith, valueOf } from '../support/sandbox';

const read = toolWith(`return fs.readFileSync(params.file, 'utf8');`);
const write = toolWith(`await fs.promises.writeFile(params.file, 'written');`);

function assertDenied(outcome, permission, given) {
  const target = given && path.isAbsolute(given) ? path.normalize(given) : given;
  assert.equal(outcome.error?.code, 'PERMISSION_DENIED', JSON.stringify(outcome));
  assert.deepEqual(outcome.denied, [{ permission, target }]);
}

atEachLevel('Default denial and grants', (level, open) => {
  it('denies reading outside, and a grant opens only what it names', async () => {
    const outside = makeFolder({ 'src/a.txt': 'a', 'src-gen/b.txt': 'b', 'src2/c.txt': 'c' });
    const workspace = open({ 'read.tool.js': read });
    const run = (file) => workspace.run('read', { file: path.join(outside, file) });
    const denied = await run('src/a.txt');
    assertDenied(denied, 'read', `${outside}/src/a.txt`);
    assert.equal(denied.sandbox, level);
    const word = (file) => (process.platform === 'win32' ? `"${path.normalize(file)}"` : file);
    assert.equal(
      denied.error.hint,
      `toolcrib grant read --allow-read ${word(`${outside}/src/a.txt`)} --workspace ${word(workspace.root)}`,
    );

    await workspace.grant('read', { read: [`${outside}/src`, `${outside}/src-gen`] });
    assert.deepEqual([valueOf(await run('src/a.txt')), valueOf(await run('src-gen/b.txt'))], ['a', 'b']);
    assertDenied(await run('src2/c.txt'), 'read', `${outside}/src2/c.txt`);
    await workspace.revoke('read');
    assertDenied(await run('src/a.txt'), 'read', `${outside}/src/a.txt`);
  });

  it('denies writing, also where reading is granted, and a granted write lands on disk', async () => {
    const workspace = open({ 'write.tool.js': write, 'out/keep': '' });
    const file = path.join(workspace.root, 'out/new.txt');
    assertDenied(
      await workspace.run('write', { file: 'out/new.txt' }, { allow: { read: ['out'] } }),
      'write',
      file,
    );
    assert.equal(fs.existsSync(file), false);
    valueOf(await workspace.run('write', { file: 'out/new.txt' }, { allow: { write: ['out'] } }));
    assert.equal(fs.readFileSync(file, 'utf8'), 'written');
    const missing = await workspace.run('write', {}, { allow: { write: ['out/a/b'] } });
    assert.match(missing.error.hint, /nearest folder, .*out\.$/);
  });

  it('follows no link out of a granted folder', async () => {
    const outside = makeFolder({ 'secret.txt': 'secret', 'sub/x': '' });
    const workspace = open({ 'read.tool.js': read, 'write.tool.js': write, 'data/x': '' });
    fs.symlinkSync(`${outside}/sub`, `${workspace.root}/data/link`);
    const allow = { write: ['data'] };
    assertDenied(await workspace.run('read', { file: 'data/link/x' }, { allow }), 'read', `${outside}/sub/x`);
    assertDenied(
      await workspace.run('read', { file: 'data/link/../secret.txt' }, { allow }),
      'read',
      `${outside}/secret.txt`,
    );
    assertDenied(
      await workspace.run('write', { file: 'data/link/new' }, { allow }),
      'write',
      `${outside}/sub/new`,
    );
  });

  it('honours a grant given through a link, but not once the link leads elsewhere', async () => {
    const [first, second] = [makeFolder({ f: 'first' }), makeFolder({ f: 'second' })];
    const workspace = open({ 'read.tool.js': read });
    const link = `${workspace.root}/link`;
    fs.symlinkSync(first, link);
    await workspace.grant('read', { read: ['link'] });
    assert.equal(valueOf(await workspace.run('read', { file: 'link/f' })), 'first');
    fs.rmSync(link);
    fs.symlinkSync(second, link);
    assert.equal((await workspace.run('read', { file: 'link/f' })).error.code, 'PERMISSION_DENIED');
  });

  it('keeps the stored grants closed under a grant that covers them', async () => {
    const parent = makeFolder({ 'open.txt': 'open' });
    const workspace = open({ 'read.tool.js': read }, { home: `${parent}/deep/home` });
    await workspace.grant('read', { write: [parent] });
    const file = path.join(
      workspace.store.stateFolderOf(path.join(workspace.root, 'read.tool.js')),
      'grants.json',
    );
    assert.ok(fs.existsSync(file));
    assertDenied(await workspace.run('read', { file }), 'read', file);
    assert.equal(valueOf(await workspace.run('read', { file: `${parent}/open.txt` })), 'open');
  });

  it('reads a granted file afresh after a save by rename', async () => {
    const workspace = open({ 'read.tool.js': read, 'note.txt': 'old', 'note.new': 'new' });
    await workspace.grant('read', { read: ['note.txt'] });
    assert.equal(valueOf(await workspace.run('read', { file: 'note.txt' })), 'old');
    fs.renameSync(`${workspace.root}/note.new`, `${workspace.root}/note.txt`);
    assert.equal(valueOf(await workspace.run('read', { file: 'note.txt' })), 'new');
  });

  it('lists a denial that the script caught, and a mere existsSync does not decide the code', async () => {
    const workspace = open({
      'caught.tool.js': toolWith(`try { fs.readFileSync('a'); } catch {} return 1;`),
      'probe.tool.js': toolWith(`if (!fs.existsSync('a')) throw new Error('no a');`),
      a: '',
    });
    const denied = [{ permission: 'read', target: path.join(workspace.root, 'a') }];
    const caught = await workspace.run('caught');
    assert.deepEqual([caught.ok, caught.denied], [true, denied]);
    const probe = await workspace.run('probe');
    assert.deepEqual([probe.error.code, probe.denied], ['TOOL_FAILED', denied]);
    assert.match(probe.error.hint, /toolcrib grant probe --allow-read/);
  });

  it('changes the file that a descriptor stands for now, not an earlier one with its number', async () => {
    const body = `fs.closeSync(fs.openSync('out/earlier', 'w'));
      const handle = await fs.promises.open('out/later', 'w');
      fs.futimesSync(handle.fd, 5, 5);
      await handle.close();
      return ['earlier', 'later'].filter((name) => fs.statSync('out/' + name).mtimeMs === 5000);`;
    const workspace = open({ 'touch.tool.js': toolWith(body), 'out/keep': '' });
    assert.deepEqual(valueOf(await workspace.run('touch', {}, { allow: { write: ['out'] } })), ['later']);
  });

  it('lets an atomic write work: fsync, fchmod, futimes, and looking at the folders above', async () => {
    const body = `const path = require('path');
      for (let p = path.resolve('out'); p !== path.dirname(p); p = path.dirname(p)) if (!fs.statSync(p).isDirectory()) throw p;
      fs.mkdirSync(process.cwd(), { recursive: true });
      fs.mkdirSync('out/a/b', { recursive: true });
      const fd = fs.openSync('out/t', 'w');
      fs.writeSync(fd, 'x'); fs.fsyncSync(fd); fs.fchmodSync(fd, 0o640); fs.futimesSync(fd, 5, 5);
      await require('util').promisify(fs.fsync)(fd);
      fs.closeSync(fd); fs.renameSync('out/t', 'out/f'); fs.cpSync('out/a', 'out/c', { recursive: true });
      fs.writeFileSync(require('os').tmpdir() + '/scratch', '');
      return fs.realpathSync('out/f');`;
    const workspace = open({ 'save.tool.js': toolWith(body), 'out/keep': '' });
    const outcome = await workspace.run('save', {}, { allow: { write: ['out'] } });
    const { mode, mtimeMs } = fs.statSync(valueOf(outcome));
    assert.deepEqual(
      [mode & 0o777, mtimeMs, outcome.denied],
      [process.platform === 'win32' ? 0o666 : 0o640, 5000, undefined],
    );
  });

  for (const [way, body] of Object.entries({
    fetch: `return (await fetch(params.url)).text();`,
    http: `return new Promise((ok, no) => require('http').get(params.url, (r) => r.on('data', (d) => ok(String(d)))).on('error', no));`,
  })) {
    it(`reaches a loopback server by ${way} only with the grant`, async () => {
      const server = await startServer();
      const workspace = open({ 'get.tool.js': toolWith(body) });
      assertDenied(await workspace.run('get', server), 'net', `127.0.0.1:${server.port}`);
      assert.equal(server.connections, 0);
      assert.equal(valueOf(await workspace.run('get', server, { allow: { net: ['*'] } })), 'reached');
      server.close();
    });
  }

  it('starts a program only with the grant', async () => {
    const workspace = open({
      'echo.tool.js': toolWith(`return this.api.execute(process.execPath, ['-p', '"hi"']);`),
    });
    assertDenied(await workspace.run('echo'), 'run', process.execPath);
    const result = valueOf(await workspace.run('echo', {}, { allow: { run: true } }));
    assert.deepEqual(result, { success: true, exitCode: 0, stdout: 'hi', stderr: '' });
  });

  it('cannot signal its parent', async () => {
    const workspace = open({
      'kill.tool.js': toolWith(`process.kill(params.pid ?? process.ppid, 'SIGUSR2');`),
    });
    let signals = 0;
    const count = () => signals++;
    process.on('SIGUSR2', count);
    for (const params of [{}, { pid: process.pid }]) {
      assert.match((await workspace.run('kill', params)).error.message, /denied a signal/);
    }
    process.off('SIGUSR2', count);
    assert.equal(signals, 0);
  });

  it("sees its own variables and none of the host's", async () => {
    process.env.HOST_ONLY = 'private';
    const workspace = open({
      'env.tool.js': toolWith(`return [{ ...process.env }, require('os').homedir()];`),
    });
    const [env, home] = valueOf(
      await workspace.run('env', {}, { env: { MINE: '1', NODE_OPTIONS: '--bad' } }),
    );
    delete process.env.HOST_ONLY;
    const others = Object.keys(env).filter(
      (name) => !/^(NODE_ENV|PATH|HOME|TMPDIR|LANG\w*|LC_\w+|TZ)$/.test(name),
    );
    assert.deepEqual([others.sort(), home], [['MINE', 'NODE_OPTIONS'], os.homedir()]);
  });

  if (level !== 'os') return;

  it('keeps a started program inside, with no capabilities and no scratch copy to write to', async () => {
    const outside = makeFolder({ 'secret.txt': 'secret' });
    const server = await startServer();
    const workspace = open({
      'sh.tool.js': toolWith(`return [await this.api.execute('bash', ['-c', params.line])];`),
      'out/x': '',
    });
    const sh = async (line) =>
      valueOf(await workspace.run('sh', { line }, { allow: { run: true, write: ['out'] } }))[0];
    assert.match((await sh('grep CapEff /proc/self/status')).stdout, /^CapEff:\s+0+$/);
    const attempts = [
      `cat ${outside}/secret.txt`,
      `echo > /dev/tcp/127.0.0.1/${server.port}`,
      `kill -0 ${process.pid}`,
    ];
    const writes = ['new', '/new', '/tmp/new', '/dev/new', '/usr/bin/new', `${outside}/new`].map(
      (file) => `echo > ${file}`,
    );
    for (const line of [...attempts, ...writes]) assert.equal((await sh(line)).success, false, line);
    assert.equal(server.connections, 0);
    await sh('echo made > out/made');
    assert.equal(fs.readFileSync(`${workspace.root}/out/made`, 'utf8'), 'made\n');
    server.close();
  });
});
