import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { findSessions } from '../../src/sessions/control/client';
import { FilesByShell } from '../../src/sessions/files/by-shell';
import { FilesOnDisk } from '../../src/sessions/files/on-disk';
import { makeFolder } from '../support/folders';
import { servicesForEachTest, sh } from './setup';

describe("a session's files", () => {
  const start = servicesForEachTest();
  async function open() {
    const home = makeFolder();
    const [box] = await (await start({ home })).connect({ sessionId: 's', sandboxTypes: ['base'] });
    return {
      box,
      onDisk: new FilesOnDisk((await findSessions(home))[0].folder),
      byShell: new FilesByShell(box),
    };
  }

  for (const way of ['onDisk', 'byShell']) {
    it(`go in and out unchanged, whatever their names (${way})`, async () => {
      const { [way]: files } = await open();
      const [folder, name, bytes] = ['-我的 x', "it's $(odd)\n.bin", randomBytes(130_000)];
      await files.makeFolder([folder]);
      for (const contents of [bytes, bytes.subarray(0, 9), Buffer.alloc(0)]) {
        await files.write([folder, name], contents);
        assert.deepEqual(await files.read([folder, name]), contents);
      }
      assert.deepEqual(
        (await files.list([folder])).map((entry) => [entry.name, entry.kind]),
        [[name, 'file']],
      );
      assert.deepEqual([(await files.stat([])).kind, await files.stat(['missing'])], ['folder', undefined]);
      await assert.rejects(files.read(['..', 'session.json']), { code: 'INVALID_PARAMS' });
    });
  }

  it('go in side by side through the shell, and a failed write leaves nothing behind', async () => {
    const { onDisk, byShell } = await open();
    const names = ['a', 'b', 'c', 'd'];
    await Promise.all(names.map((name) => byShell.write([name], Buffer.from(name))));
    for (const name of names) assert.equal(String(await onDisk.read([name])), name);
    await byShell.makeFolder(['folder']);
    await assert.rejects(byShell.write(['folder'], Buffer.from('x')), { code: 'REMOTE_FAILED' });
    assert.deepEqual((await onDisk.list([])).map(({ name }) => name).sort(), [...names, 'folder']);
  });

  it("never lead through a link to the user's own", async () => {
    const { box, onDisk } = await open();
    const outside = makeFolder({ secret: 'mine' });
    await sh(box, `ln -s ${outside} folder; ln -s ${outside}/secret file; mkfifo pipe`);
    for (const names of [['file'], ['folder', 'secret'], ['pipe']]) {
      await assert.rejects(onDisk.read(names), { code: 'INVALID_DATA' });
      await assert.rejects(onDisk.write(names, Buffer.from('theirs')), { code: 'INVALID_DATA' });
    }
    await assert.rejects(onDisk.list(['folder']));
    assert.equal(fs.readFileSync(`${outside}/secret`, 'utf8'), 'mine');
  });
});
