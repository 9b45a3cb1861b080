import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { maskRun } from '../../src/access/masking';
import { MIB } from '../../src/base/limits';
import { Masker } from '../../src/model/masker';
import { History, HISTORY_LIMITS } from '../../src/store/history';
import { LogTail } from '../../src/store/log-tail';
import { Store } from '../../src/store/store';
import { makeFolder } from '../support/folders';

const FILE = path.resolve('greet.tool.js');
const runOf = (id, { params = {}, value = 1, entries = [], ...more } = {}) => ({
  id: `${id}`,
  startedAt: 0,
  params,
  dryRun: false,
  outcome: { ok: true, value, durationMs: 1 },
  logs: { entries, dropped: 0 },
  ...more,
});

describe('the history of runs', () => {
  let store, history, warnings;
  const onDisk = (name) => path.join(store.stateFolderOf(FILE), name);
  beforeEach(() => {
    warnings = [];
    store = new Store(makeFolder(), (warning) => warnings.push(warning));
    history = new History(store);
  });

  it("keeps each export's runs and input apart", async () => {
    const [boil, other] = [new History(store, 'boil'), new History(store, 'Boil')];
    await boil.add(FILE, runOf(1));
    await boil.keepInput(FILE, { params: { eggs: 2 }, dryRun: false });
    const again = new History(new Store(store.home), 'boil');
    assert.deepEqual([again.runsOf(FILE).length, again.inputOf(FILE).params], [1, { eggs: 2 }]);
    for (const apart of [other, history])
      assert.deepEqual([apart.runsOf(FILE), apart.inputOf(FILE)], [[], {}]);
  });

  it('keeps the newest runs and the last input, for another process to read', async () => {
    for (let id = 0; id <= HISTORY_LIMITS.runs; id++) await history.add(FILE, runOf(id));
    await history.keepInput(FILE, { params: { name: '阿达' }, dryRun: true });
    const other = new History(new Store(store.home));
    const ids = other.runsOf(FILE).map(({ id }) => Number(id));
    assert.deepEqual([ids.length, ids[0], ids.at(-1)], [30, 30, 1]);
    assert.deepEqual(other.inputOf(FILE), { params: { name: '阿达' }, dryRun: true });
  });

  it('stays within its size, and says what it left out', async () => {
    for (let id = 0; id < 6; id++) await history.add(FILE, runOf(id, { value: 'x'.repeat(0.9 * MIB) }));
    await history.add(FILE, runOf('huge', { value: 'x'.repeat(2 * MIB) }));
    const [huge, ...rest] = history.runsOf(FILE);
    assert.deepEqual([huge.omitted, huge.outcome.value, rest.length], [['value'], undefined, 4]);
    assert.ok(fs.statSync(onDisk('history.json')).size < HISTORY_LIMITS.bytes);
  });

  it('writes no secret, wherever in a run it stands', async () => {
    const masker = new Masker().add(['731942']);
    const error = { code: 'TOOL_FAILED', message: 'bad 731942', hint: '731942', scriptCode: '731942' };
    const denied = [{ permission: 'read', target: '/731942' }];
    const run = runOf(1, {
      params: { deep: [{ pin: 731942 }] },
      entries: [{ level: 'info', message: 'using 731942' }],
      outcome: { ok: false, error, denied, value: { 731942: 'a 731942' }, durationMs: 1 },
    });
    await history.add(FILE, maskRun(run, masker));
    await history.keepInput(FILE, maskRun(run, masker));
    await history.add(FILE, maskRun(runOf(2), masker));
    for (const name of ['history.json', 'input.json'])
      assert.doesNotMatch(fs.readFileSync(onDisk(name), 'utf8'), /731942/);
    assert.deepEqual(
      history.runsOf(FILE).map(({ masked }) => masked),
      [false, true],
    );
  });

  it('sets a damaged file aside, and leaves a newer format alone', async () => {
    await history.add(FILE, runOf(1));
    fs.writeFileSync(onDisk('history.json'), '{"version":1,"data":[{"id":"1"}]}');
    assert.deepEqual([history.runsOf(FILE), warnings.length], [[], 1]);
    fs.writeFileSync(onDisk('history.json'), '{"version":2,"data":{}}');
    await assert.rejects(history.add(FILE, runOf(2)), /newer Toolcrib/);
  });
});

describe('the tail of a log', () => {
  it('fits its limit, ends with the last entry, and counts what it dropped', () => {
    const holds = (messages) => {
      const tail = new LogTail(300);
      for (const message of messages) tail.add({ level: 'info', message });
      const { entries, dropped } = tail.logs;
      assert.equal(entries.length + dropped, messages.length);
      assert.ok(entries.reduce((sum, entry) => sum + Buffer.byteLength(JSON.stringify(entry)), 0) <= 300);
      assert.ok(messages.at(-1).endsWith(entries.at(-1).message.replace(/^…/, '')));
    };
    const message = fc.string({ unit: 'binary', maxLength: 200, size: 'max' });
    fc.assert(fc.property(fc.array(message, { minLength: 1 }), holds), { seed: 1 });
  });
});
