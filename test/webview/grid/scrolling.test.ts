import assert from 'node:assert/strict';
import fc from 'fast-check';
import { ROW_HEIGHT, ScrollScale } from '../../../src/processes/webview/grid/scrolling';

const shapes = fc.record({
  rowCount: fc.oneof(fc.integer({ min: 1, max: 200 }), fc.integer({ min: 80_000, max: 100_000_000 })),
  viewport: fc.integer({ min: ROW_HEIGHT, max: 2000 }),
  share: fc.double({ min: 0, max: 1, noNaN: true }),
});
const forAll = (check) => fc.assert(fc.property(shapes, check), { seed: 4 });

describe("the grid's scroll bar", () => {
  it('reaches the first and the last row, in an element that every browser allows', () =>
    forAll(({ rowCount, viewport }) => {
      const scale = new ScrollScale(rowCount, viewport);
      assert.ok(scale.height * 5 < 2 ** 24, 'even at five device pixels to one');
      assert.equal(scale.visibleRows(scale.topAt(0))[0], 0);
      assert.equal(scale.visibleRows(scale.topAt(scale.height - viewport - 0.5)).at(-1), rowCount - 1);
    }));

  it('shows all of a row that the keyboard goes to', () =>
    forAll(({ rowCount, viewport, share }) => {
      const scale = new ScrollScale(rowCount, viewport);
      const row = Math.floor(share * (rowCount - 1));
      for (const from of [0, scale.greatestTop]) {
        const top = scale.revealing(row, from);
        assert.ok(top <= row * ROW_HEIGHT && (row + 1) * ROW_HEIGHT <= top + viewport);
      }
    }));

  it('is not scaled while the rows fit', () => {
    assert.deepEqual(
      new ScrollScale(1000, 50).visibleRows(new ScrollScale(1000, 50).topAt(230)),
      [10, 11, 12],
    );
  });
});
