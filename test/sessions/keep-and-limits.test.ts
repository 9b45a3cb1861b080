import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { eventually } from '../editor/support/until';
import { serve as serveProcess, TOKEN } from '../serve/serving';
import { makeFolder } from '../support/folders';
import { processesWith, toolWith } from '../support/sandbox';
import { FOREVER, py, serve, servicesForEachTest, sessionFolders, sh, TOOLS } from './setup';

const WHO = { sessionId: 'kept', userId: 'ada' };
const base = async (service) => (await service.connect({ ...WHO, sandboxTypes: ['base'] }))[0];

async function assertPasses(limit: RegExp, box, command: string) {
  const { error } = await box.callTool('run_shell_command', { command });
  assert.equal(error?.code, 'TOO_LARGE');
  assert.match(error.message, limit);
}

describe('sessions with keep, and with limits', function () {
  this.timeout(60_000);
  const start = servicesForEachTest(() => ({ home: makeFolder() }));

  it('keep their files through a stop, until they are released', async () => {
    const home = makeFolder();
    const [first, next] = [await start({ home, keep: true }), await start({ home, keep: true })];
    await (await base(first)).upload('note', 'kept');
    await first.stop();
    assert.deepEqual(await (await start({ home })).connect(WHO), []);
    const { stdout, notice } = await sh(await base(next), 'cat note');
    assert.equal(stdout, 'kept');
    assert.match(notice, /state was lost.*restarted/);
    assert.equal(await next.release(WHO), true);
    assert.deepEqual(sessionFolders(home), []);
  });

  it('keep their files when the server is killed', async () => {
    const [workspace, env] = [makeFolder(), { TOOLCRIB_HOME: makeFolder() }];
    const open = () => serveProcess(workspace, ['--token', TOKEN, '--keep', '--unconfined'], env);
    const connect = async ({ url }) =>
      base(await start({ home: undefined, baseUrl: url, bearerToken: TOKEN }));
    let server = await open();
    try {
      await sh(await connect(server), 'printf kept > note');
      await server.kill();
      server = await open();
      const { stdout, notice } = await sh(await connect(server), 'cat note');
      assert.equal(stdout, 'kept');
      assert.match(notice, /state was lost.*restarted/);
    } finally {
      await server.stop();
    }
  });

  it('belong to one service at a time', async () => {
    const home = makeFolder();
    const services = [await start({ home, keep: true }), await start({ home, keep: true })];
    const [first, second] = services;
    await (await base(first)).upload('note', 'kept');
    const refusal = { code: 'SANDBOX_UNAVAILABLE', message: /Another service with keep/ };
    await assert.rejects(base(second), refusal);
    await assert.rejects(second.release(WHO), refusal);
    assert.equal(sessionFolders(home).length, 1);
    assert.equal((await sh(await base(first), 'cat note')).stdout, 'kept');

    await first.release(WHO);
    const made = (await Promise.allSettled(services.map(base))).filter(({ value }) => value);
    assert.ok(made.length <= 1);
    assert.equal(sessionFolders(home).length, made.length);
  });

  it('survive a failed connect to a server that started before the last one stopped', async () => {
    const workspace = makeFolder();
    const [old, next] = [await serve(workspace, [], ['--keep']), await serve(workspace, [], ['--keep'])];
    try {
      await (await base(await start(old.options))).upload('note', 'kept');
      await old.close();
      const client = await start(next.options);
      await assert.rejects(client.connect({ ...WHO, tools: ['misspelt'] }), { code: 'NOT_FOUND' });
      assert.equal((await sh(await base(client), 'cat note')).stdout, 'kept');
      await client.release(WHO);
    } finally {
      await Promise.all([old.close(), next.close()]);
    }
  });

  it("outlive a client's stop and a restart of toolcrib serve, which takes the limits as flags", async () => {
    const workspace = makeFolder();
    let server = await serve(workspace, [], ['--keep']);
    try {
      const client = await start(server.options);
      await sh(await base(client), 'head -c 3M /dev/zero > big');
      await client.stop();
      await server.close();
      server = await serve(workspace, [], ['--keep', '--disk-mib', '2', '--max-processes', '4']);
      const service = await start(server.options);
      const box = await base(service);
      assert.equal((await sh(box, 'ls')).stdout, 'big\n');
      await assert.rejects(box.upload('more', 'x'), { code: 'TOO_LARGE', message: /diskMiB/ });
      await assertPasses(/4 processes/, box, 'for n in {1..20}; do sleep 60 & done; wait');
      await service.release(WHO);
    } finally {
      await server.close();
    }
  });

  it('end the command that passes diskMiB, and can still delete files', async () => {
    const box = await base(await start({ diskMiB: 4 }));
    await py(box, 'kept = 1');
    const fill = (file) =>
      `for n in {1..200}; do head -c 1M /dev/zero; sleep 0.02; done > ${file}; touch done`;
    for (const file of ['big', '/tmp/big', '$TMPDIR/big']) {
      await assertPasses(/4 MiB of disk \(diskMiB\)/, box, fill(file));
      assert.deepEqual(await sh(box, `rm ${file}; ls`), { stdout: '', returncode: '0' });
    }
    await assertPasses(/diskMiB/, box, 'head -c 5M /dev/zero > quick');
    assert.deepEqual(await py(box, 'import os; os.remove("quick"); print(kept)'), { stdout: '1\n' });

    await sh(box, `(sleep 0.5; ${fill('big')}; sleep ${FOREVER}) &>/dev/null & sleep ${FOREVER} &`);
    await eventually(() => assert.deepEqual(processesWith(FOREVER), []));
    assert.match((await sh(box, 'rm big')).notice, /state was lost.*diskMiB/);
  });

  it("count towards diskMiB a deleted file that is still open, and a workspace tool's temporary folder", async () => {
    const fill = toolWith(`fs.writeFileSync(require('os').tmpdir() + '/big', Buffer.alloc(5 << 20, 1));`);
    const box = await base(await start({ diskMiB: 4, workspace: makeFolder({ 'fill.tool.js': fill }) }));
    await assertPasses(/diskMiB/, box, 'exec 3>/tmp/gone; rm /tmp/gone; head -c 5M /dev/zero >&3; sleep 30');
    assert.match((await box.callTool('fill')).error?.message, /diskMiB/);
    assert.equal((await sh(box, 'head -c 3M /dev/zero > fits')).returncode, '0');
  });

  it('end the command that passes maxProcesses, with what it left in the background', async () => {
    const box = await base(await start({ maxProcesses: 5 }));
    await py(box, 'kept = 1');
    assert.equal((await sh(box, 'sleep 0.3 | cat | cat')).returncode, '0');
    for (const end of ['wait', 'true']) {
      await assertPasses(/maxProcesses/, box, `for n in {1..30}; do sleep ${FOREVER} & done; ${end}`);
      assert.deepEqual(processesWith(FOREVER), []);
    }
    assert.deepEqual(await py(box, 'print(kept)'), { stdout: '1\n' });
  });

  it("go on after a deleted folder with an upload or a workspace's tool, and say so once", async () => {
    const home = makeFolder();
    const box = await base(await start({ home, workspace: makeFolder(TOOLS) }));
    const deleteFolder = () => fs.rmSync(path.join(home, 'sessions'), { recursive: true });
    await box.callTool('count');
    deleteFolder();
    const { value, notice } = await box.callTool('count');
    assert.deepEqual(value, { count: 1 });
    assert.match(notice, /files and state were lost/);
    assert.equal((await box.callTool('count')).notice, undefined);
    deleteFolder();
    await box.upload('again', 'x');
    assert.match(Object.values(await sh(box, 'ls')).join(), /^again\n,.*files and state were lost/);
  });

  it('say that their files are lost', async () => {
    const home = makeFolder();
    const box = await base(await start({ home }));
    const folder = path.join(home, 'sessions', sessionFolders(home)[0]);
    fs.rmSync(folder, { recursive: true });
    const { stdout, notice } = await sh(box, 'touch new; ls');
    assert.equal(stdout, 'new\n');
    assert.match(notice, /files and state were lost, because its folder was deleted/);

    const other = makeFolder();
    fs.cpSync(folder, path.join(other, 'sessions', 'shelved_left'), { recursive: true });
    assert.match((await sh(await base(await start({ home: other })), 'ls')).notice, /files.*lost.*killed/);
  });
});
