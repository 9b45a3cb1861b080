import assert from 'node:assert/strict';
import { WarmPool } from '../../src/sandbox/warm-pool';
import { until } from '../editor/support/until';

describe('WarmPool', () => {
  it('retires the longest idle past its capacity, and the rest when they have idled', async () => {
    const retired = [];
    const pool = new WarmPool(2, 30);
    for (const name of 'abc') pool.put(name, { retire: async () => void retired.push(name) });
    assert.deepEqual(retired, ['a']);
    assert.ok(pool.take('b', () => true));
    await until('the idle one to retire', () => retired.length > 1);
    assert.deepEqual(retired, ['a', 'c']);
  });
});
