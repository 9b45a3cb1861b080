import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { STORAGE } from '../../src/store/formats';
import { Store } from '../../src/store/store';
import { makeFolder } from '../support/folders';
import { program, until } from './processes';

const withStorage = (body) =>
  program(`
    const fs = require('node:fs');
    const home = process.argv[2];
    const storage = new (require('./store/store').Store)(home).fileIn(home + '/state', 'storage.json', require('./store/formats').STORAGE);
    const report = (error) => console.log(error.code, error.message, error.hint);
    (async () => { ${body} })();`);

describe('stored files under faults', () => {
  let home, storage;

  beforeEach(() => {
    home = makeFolder();
    storage = new Store(home, assert.fail).fileIn(`${home}/state`, 'storage.json', STORAGE);
  });

  it('loses no update when ten processes write at once', async () => {
    const count = withStorage(
      'await Promise.all(Array.from({ length: 10 }, () => storage.update((old) => ({ n: (old.n ?? 0) + 1 }))));',
    );
    await Promise.all(Array.from({ length: 10 }, () => count([home]).ended));
    assert.equal(storage.get().n, 100);
    assert.deepEqual(fs.readdirSync(`${home}/state`), ['storage.json']);
  });

  it('waits for a living lock holder, and takes over from a killed one', async () => {
    await storage.update(() => ({ kept: 1 }));
    const holder = withStorage("await storage.update(() => { fs.writeSync(1, 'held'); for (;;); });")([home]);
    try {
      await until(() => holder.output());
      await assert.rejects(
        storage.update(() => ({}), AbortSignal.timeout(200)),
        { name: /Abort|Timeout/ },
      );
    } finally {
      holder.child.kill('SIGKILL');
    }
    await holder.ended;
    // Far shorter than the age at which a lock would be broken anyway.
    const updated = await storage.update((old) => ({ ...old, added: 2 }), AbortSignal.timeout(5000));
    assert.deepEqual({ ...updated }, { kept: 1, added: 2 });
  });

  it('holds a whole value after a writer is killed', async () => {
    const churn = withStorage(
      "for (;;) { await storage.update(() => ({ text: 'x'.repeat(2e6) })); fs.writeSync(1, '.'); }",
    );
    for (let round = 1; round <= 3; round++) {
      const writer = churn([home]);
      await until(() => writer.output().length >= round);
      writer.child.kill('SIGKILL');
      await writer.ended;
      assert.equal(storage.get().text.length, 2e6);
    }
  });

  describe('on a mount of its own', () => {
    const bwrap = (...mount) => ['bwrap', '--dev-bind', '/', '/', ...mount];

    before(function () {
      const works = spawnSync('bwrap', ['--dev-bind', '/', '/', 'true']).status === 0;
      if (!works && !(process.env.CI && process.platform === 'linux')) this.skip();
    });

    it('says that the disk is full, keeps the old value, and then works again', async () => {
      const output = await withStorage(`
        await storage.update(() => ({ kept: 1 }));
        await storage.update(() => ({ big: 'x'.repeat(1e6) })).catch(report);
        console.log(JSON.stringify(await storage.update((old) => ({ ...old, added: 2 }))));
      `)([home], bwrap('--size', '262144', '--tmpfs', home)).ended;
      assert.match(output, /storage\.json: the disk is full\. Free some space.*\n\{"kept":1,"added":2\}$/);
    });

    it('reads from a read-only home, and says why it cannot write', async () => {
      await storage.update(() => ({ kept: 1 }));
      const output = await withStorage(`
        await storage.update(() => ({})).catch(report);
        console.log(storage.get().kept);
      `)([home], bwrap('--ro-bind', home, home)).ended;
      assert.match(output, /read-only\. .*TOOLCRIB_HOME.*\n1$/);
    });
  });
});
