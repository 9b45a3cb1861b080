import assert from 'node:assert/strict';
import fc from 'fast-check';
import { countIn } from '../../../src/protocol/grid';
import {
  extended,
  hasRow,
  HEADER,
  moved,
  only,
  toggled,
} from '../../../src/processes/webview/grid/selection';

describe("the grid's selection", () => {
  it('holds exactly the rows that were toggled an odd number of times, in intervals that never touch', () => {
    const check = (clicks) => {
      const expected = new Set([3, 4, 5, 6]);
      let selection = extended(only({ row: 6, column: 0 }), { row: 3, column: 0 });
      for (const row of clicks) {
        if (!expected.delete(row)) expected.add(row);
        selection = toggled(selection, { row, column: 0 });
      }
      for (let row = 0; row <= 12; row++) assert.equal(hasRow(selection, row), expected.has(row));
      assert.equal(countIn(selection.rows), expected.size);
      selection.rows.slice(1).forEach(([first], index) => assert.ok(first > selection.rows[index][1] + 1));
    };
    fc.assert(fc.property(fc.array(fc.nat(12), { maxLength: 30 }), check), { seed: 4 });
  });

  it('moves by keyboard between the header and the last cell', () => {
    const extent = { rowCount: 50, columnCount: 3, pageRows: 15 };
    const from = (row, column, key, far = false) => Object.values(moved({ row, column }, key, far, extent));
    assert.deepEqual(from(0, 1, 'ArrowUp'), [HEADER, 1]);
    assert.deepEqual(from(HEADER, 1, 'ArrowUp'), [HEADER, 1]);
    assert.deepEqual(from(40, 2, 'PageDown'), [49, 2]);
    assert.deepEqual(from(7, 2, 'PageUp'), [0, 2]);
    assert.deepEqual(from(7, 0, 'End'), [7, 2]);
    assert.deepEqual(from(7, 0, 'End', true), [49, 2]);
    assert.equal(moved({ row: 0, column: 0 }, 'a', false, extent), undefined);
  });
});
