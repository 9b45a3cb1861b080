import assert from 'node:assert/strict';
import { Lazy } from '../../src/base/lazy';

describe('something made at its first use', () => {
  it('is made once for all who wait, and again only after a failure', async () => {
    let attempts = 0;
    const lazy = new Lazy(async () => {
      if (++attempts === 1) throw new Error('too many open files');
      return attempts;
    });
    assert.deepEqual([await lazy.ifStarted(), attempts], [undefined, 0]);

    const [failing, watching] = [lazy.get(), lazy.ifStarted()];
    await assert.rejects(failing, /too many open files/);
    assert.deepEqual([await watching, lazy.value], [undefined, undefined]);

    assert.deepEqual(await Promise.all([lazy.get(), lazy.get(), lazy.ifStarted()]), [2, 2, 2]);
    assert.deepEqual([await lazy.get(), lazy.value], [2, 2]);
  });
});
