import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { withDeadline } from '../../src/run/deadline';

describe('withDeadline', () => {
  it("leaves no listener on a caller's lasting signal", async () => {
    const { signal } = new AbortController();
    const count = async () => getEventListeners(signal, 'abort').length;
    assert.deepEqual([await withDeadline(60_000, signal, count), await count()], [1, 0]);
  });
});
