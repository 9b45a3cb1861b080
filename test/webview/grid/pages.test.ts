import assert from 'node:assert/strict';
import { setImmediate as turn } from 'node:timers/promises';
import { Pages } from '../../../src/processes/webview/grid/pages';

const pageAt = (offset, limit) => ({
  rows: Array.from({ length: limit }, (_, index) => [offset + index]),
  rowCount: 1_000_000,
});

describe("the grid's pages", () => {
  it('skips those that were scrolled past while one was on its way', async () => {
    const offsets = [];
    const pages = new Pages(
      async (offset, limit) => (offsets.push(offset), pageAt(offset, limit)),
      () => {},
    );
    for (let row = 0; row <= 500_000; row += 10_000) pages.want(row + 90, row + 105);
    await turn();
    assert.deepEqual(offsets, [0, 500_000, 500_100]);
    assert.deepEqual([pages.row(500_104), pages.row(10_090)], [[500_104], undefined]);
  });

  it('forgets those that are far away', async () => {
    const pages = new Pages(
      async (offset, limit) => pageAt(offset, limit),
      () => {},
    );
    for (let row = 0; row < 10_000; row += 100) {
      pages.want(row, row);
      await turn();
    }
    assert.deepEqual([pages.row(0), pages.row(9900)], [undefined, [9900]]);
  });

  it('keeps the first page and says why, when the result is gone', async () => {
    const pages = new Pages(
      () => Promise.reject(new Error('gone')),
      () => {},
      pageAt(0, 100),
    );
    pages.want(95, 110);
    await turn();
    assert.deepEqual([pages.error, pages.row(99)], ['gone', [99]]);
  });
});
