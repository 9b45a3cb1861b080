import assert from 'node:assert/strict';
import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import { LIMITS, MIB } from '../../src/base/limits';
import { ProcessPool } from '../../src/sandbox/process-pool';
import { until } from '../editor/support/until';

/** A pool with room for `size` processes, and counts of those that it asks for. */
function poolOf(size, idleMs = 60_000) {
  const pool = new ProcessPool(size * LIMITS.leastChildMiB * MIB, idleMs);
  const counts = { started: 0, alive: 0, most: 0 };
  async function start() {
    counts.started++;
    counts.most = Math.max(counts.most, ++counts.alive);
    const retire = async () => void counts.alive--;
    return { bytes: 0, started: nextTurn(), isWaiting: () => nextTurn(true), retire };
  }
  async function use(key, work = () => nextTurn(), more = {}) {
    const lease = await pool.acquire({ key: String(key), fits: () => true, start, ...more });
    await work();
    lease.release(true);
  }
  return { pool, counts, use };
}

describe('ProcessPool', () => {
  it('serves 200 keys at once within its bound, with one start for each', async () => {
    const { pool, counts, use } = poolOf(10);
    await Promise.all(Array.from({ length: 200 }, (_, key) => use(key)));
    await pool.dispose();
    assert.deepEqual(counts, { started: 200, alive: 0, most: 10 });
  });

  it('keeps most processes where slightly more keys than fit come in turn', async () => {
    const { counts, use } = poolOf(20);
    for (let call = 0; call < 22 * 50; call++) await use(call % 22);
    assert.ok(counts.started < 22 * 10, `${counts.started} starts`);
  });

  it('gives way to the keys that are used now', async () => {
    const { counts, use } = poolOf(4);
    for (let call = 0; call < 1000; call++) await use(call % 4);
    for (let call = 0; call < 200; call++) await use(`new ${call % 4}`);
    const before = counts.started;
    for (let call = 0; call < 100; call++) await use(`new ${call % 4}`);
    assert.equal(counts.started, before);
  });

  it('is as large as the demand after one burst', async () => {
    const { counts, use } = poolOf(100);
    const burst = () => Promise.all(Array.from({ length: 50 }, () => use('a', () => delay(20))));
    await burst();
    assert.equal(counts.started, 50);
    await burst();
    assert.equal(counts.started, 50);
  });

  it('serves another key while one never runs out of requests', async () => {
    const { use } = poolOf(2);
    let isServed = false;
    const streams = Array.from({ length: 6 }, async () => {
      while (!isServed) await use('busy', () => delay(5));
    });
    await delay(20);
    await use('other', async () => (isServed = true));
    await Promise.all(streams);
  });

  it('has room again after a start has failed', async () => {
    const { counts, use } = poolOf(1);
    const failing = use('a', undefined, { start: () => Promise.reject(new Error('no process')) });
    await Promise.all([assert.rejects(failing, /no process/), use('b')]);
    assert.equal(counts.alive, 1);
  });

  it('ends a process that has idled', async () => {
    const { counts, use } = poolOf(2, 30);
    await use('a');
    assert.equal(counts.alive, 1);
    await until('it to end', () => counts.alive === 0);
  });
});
