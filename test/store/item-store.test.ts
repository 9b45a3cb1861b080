import assert from 'node:assert/strict';
import fs from 'node:fs';
import { LIMITS } from '../../src/base/limits';
import { Store } from '../../src/store/store';
import { makeFolder } from '../support/folders';
import { program, until } from './processes';

const withStorage = (body) =>
  program(`
    const home = process.argv[2];
    const storage = new (require('./store/store').Store)(home).storageAt(home);
    (async () => { ${body} })();`);

describe("a script's stored items", () => {
  let home, journal, storage, warnings;
  const open = () => new Store(home, (message) => warnings.push(message)).storageAt(home);
  const inRun = async (...changes) => {
    for (const change of changes) await storage.apply(change, () => {}, true);
  };
  const onDisk = () => JSON.parse(fs.readFileSync(`${home}/storage.json`, 'utf8'));

  beforeEach(async () => {
    [home, warnings] = [makeFolder(), []];
    [journal, storage] = [`${home}/storage-journal.jsonl`, open()];
    await storage.apply(['first', 1], () => {}, false);
  });

  it('shows a run of changes to others at once, and rewrites the file only at its end', async () => {
    const other = open();
    await inRun(['gone', 1], [], ['__proto__', { n: 1 }], ['b', 2]);
    assert.deepEqual(Object.keys(other.get()), ['__proto__', 'b']);
    await inRun(['b'], ['c', null]);
    assert.deepEqual(onDisk().data, { first: 1 });
    assert.equal(fs.statSync(journal).mode & 0o077, 0);
    await storage.fold();
    assert.deepEqual(fs.readdirSync(home), ['storage.json']);
    assert.equal(JSON.stringify(onDisk()), '{"version":1,"data":{"__proto__":{"n":1},"c":null}}');
    await inRun(['d', 4]);
    assert.deepEqual(Object.keys(other.get()), ['__proto__', 'c', 'd']);
  });

  it('drops half a line, and reports a damaged one', async () => {
    await inRun(['a', 1]);
    fs.appendFileSync(journal, 'damaged\n["b",2]\n["cut","of');
    storage = open();
    await storage.apply(['c', 3], () => {}, false);
    assert.equal(warnings.length, 1);
    assert.deepEqual({ ...open().get() }, { first: 1, a: 1, b: 2, c: 3 });
  });

  it('is the same after a crash between folding the journal and removing it', async () => {
    await inRun(['a', 1], [], ['a', 2], ['b', 1], ['b']);
    const left = fs.readFileSync(journal);
    await storage.fold();
    fs.writeFileSync(journal, left);
    assert.deepEqual({ ...open().get() }, { a: 2 });
  });

  it('has the same limit in a run, and keeps the journal short', async () => {
    const room = LIMITS.storageBytes - '{"first":1,"a":""}'.length;
    await assert.rejects(inRun(['a', 'x'.repeat(room + 1)]), { code: 'TOO_LARGE' });
    await inRun(['a', 'x'.repeat(room)], ['a', 'y'.repeat(room)], ['a', 'z']);
    assert.ok(fs.statSync(journal).size < 1000);
    assert.equal(open().get().a, 'z');
  });

  it("leaves a newer Toolcrib's journal alone", async () => {
    fs.writeFileSync(journal, '{"version":2}\n');
    await assert.rejects(inRun(['a', 1]), { code: 'INVALID_DATA' });
    assert.equal(fs.readFileSync(journal, 'utf8'), '{"version":2}\n');
  });

  it('loses no change when processes write, read and fold at once', async () => {
    const write = withStorage(`for (let n = 0; n < 30; n++) {
      await storage.apply([process.pid + ' ' + n, n], () => {}, n % 7 > 0);
      if (storage.get()[process.pid + ' ' + n] !== n) console.log('lost');
      if (n % 7 === 6) await storage.fold();
    }`);
    assert.deepEqual(await Promise.all([1, 2, 3, 4].map(() => write([home]).ended)), ['', '', '', '']);
    assert.equal(Object.keys(storage.get()).length, 1 + 4 * 30);
  });

  it('keeps every change that a killed writer had made', async () => {
    const writer = withStorage(
      "for (let n = 1; ; n++) { await storage.apply(['n', n], () => {}, true); require('fs').writeSync(1, '.'); }",
    )([home]);
    await until(() => writer.output().length > 20);
    writer.child.kill('SIGKILL');
    const made = (await writer.ended).length;
    await storage.fold();
    assert.ok(onDisk().data.n >= made);
  });
});
