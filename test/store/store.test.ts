import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { NO_GRANTS } from '../../src/model/grants';
import { LIMITS } from '../../src/base/limits';
import { resolveHome } from '../../src/store/home';
import { STORAGE } from '../../src/store/formats';
import { Store } from '../../src/store/store';
import { makeFolder } from '../support/folders';

const SCRIPT = path.resolve('/projects/我的 tools/greet.tool.js');

describe('Store', () => {
  let home, store, warnings, grantsFile;
  const allowRun = (old) => ({ ...old, run: true });

  beforeEach(() => {
    home = path.join(makeFolder(), 'home');
    warnings = [];
    store = new Store(home, (message) => warnings.push(message));
    grantsFile = path.join(store.stateFolderOf(SCRIPT), 'grants.json');
  });

  it('writes nothing when it is opened and read', () => {
    assert.deepEqual(store.grants.get(SCRIPT), NO_GRANTS);
    assert.deepEqual({ ...store.variables.get(SCRIPT) }, {});
    assert.equal(fs.existsSync(home), false);
  });

  it('expands a tilde in the home, and resolves links above a home that is not there yet', () => {
    assert.equal(resolveHome('~/crib'), path.join(os.homedir(), 'crib'));
    const [real, link] = [makeFolder(), path.join(makeFolder(), 'link')];
    fs.symlinkSync(real, link, 'junction');
    assert.equal(new Store(path.join(link, 'a', 'b')).home, path.join(real, 'a', 'b'));
  });

  it("returns the same object until another store's write, and keeps scripts apart", async () => {
    await store.grants.update(SCRIPT, allowRun);
    assert.equal(store.grants.get(SCRIPT), store.grants.get(SCRIPT));
    await new Store(home).grants.update(SCRIPT, (old) => ({ ...old, net: ['*'] }));
    assert.deepEqual(store.grants.get(SCRIPT), { ...NO_GRANTS, run: true, net: ['*'] });
    assert.deepEqual(store.grants.get(path.resolve('/elsewhere/greet.tool.js')), NO_GRANTS);
  });

  it('keeps everything for its owner only', async function () {
    if (process.platform === 'win32') this.skip();
    await store.variables.update(SCRIPT, () => ({ TOKEN: 'x' }));
    store.foldersOf(SCRIPT);
    const entries = ['', ...fs.readdirSync(home, { recursive: true })];
    assert.ok(entries.some((name) => name.endsWith('variables.json')));
    for (const name of entries) assert.equal(fs.statSync(path.join(home, name)).mode & 0o077, 0, name);
  });

  it('treats __proto__ and constructor as ordinary keys', async () => {
    const storage = store.fileIn(store.foldersOf(SCRIPT).state, 'storage.json', STORAGE);
    assert.equal(storage.get().constructor, undefined);
    await storage.update((old) => ({ ...old, ['__proto__']: { polluted: true } }));
    await storage.update((old) => ({ ...old, other: 1 }));
    assert.deepEqual(Object.entries(storage.get()), [
      ['__proto__', { polluted: true }],
      ['other', 1],
    ]);
    assert.equal(storage.get().polluted, undefined);
  });

  it('refuses what is too large or misshapen, and keeps what it had', async () => {
    const storage = store.fileIn(store.foldersOf(SCRIPT).state, 'storage.json', STORAGE);
    await storage.update(() => ({ kept: 1 }));
    await assert.rejects(
      storage.update(() => ({ big: 'x'.repeat(LIMITS.storageBytes) })),
      { code: 'TOO_LARGE' },
    );
    await assert.rejects(
      storage.update(() => []),
      { code: 'INVALID_PARAMS' },
    );
    assert.deepEqual({ ...storage.get() }, { kept: 1 });
  });

  for (const damage of ['', '{"version":1,"da', '[]', '{"version":1,"data":{"read":"/"}}']) {
    for (const [met, meet] of Object.entries({
      read: () => store.grants.get(SCRIPT),
      write: () => store.grants.update(SCRIPT, (old) => old),
    })) {
      it(`sets aside and reports '${damage}' on a ${met}`, async () => {
        await store.grants.update(SCRIPT, allowRun);
        fs.writeFileSync(grantsFile, damage);
        assert.deepEqual(await meet(), NO_GRANTS);
        assert.deepEqual(store.grants.get(SCRIPT), NO_GRANTS);
        assert.equal(warnings.length, 1);
        assert.equal(fs.readFileSync(/The old one is (.*)\.$/.exec(warnings[0])[1], 'utf8'), damage);
      });
    }
  }

  it('reads a file that an editor saved with a byte-order mark', async () => {
    await store.grants.update(SCRIPT, allowRun);
    fs.writeFileSync(grantsFile, `\uFEFF${fs.readFileSync(grantsFile, 'utf8')}`);
    assert.equal(store.grants.get(SCRIPT).run, true);
  });

  it("leaves a newer version's file alone", async () => {
    await store.grants.update(SCRIPT, allowRun);
    fs.writeFileSync(grantsFile, '{"version":2}');
    const refusal = { code: 'INVALID_DATA', message: /newer Toolcrib/ };
    assert.throws(() => store.grants.get(SCRIPT), refusal);
    await assert.rejects(store.grants.update(SCRIPT, allowRun), refusal);
    assert.equal(fs.readFileSync(grantsFile, 'utf8'), '{"version":2}');
  });
});
