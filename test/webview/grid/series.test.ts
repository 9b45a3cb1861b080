import assert from 'node:assert/strict';
import { defaultAcross, plotOf, ticksFor } from '../../../src/processes/webview/grid/series';

function plotted(kind, columns, rows) {
  const across = defaultAcross(kind, columns, rows);
  const { series, isLinear } = plotOf(kind, columns, rows, across);
  return [columns[across], isLinear, Object.fromEntries(series.map(({ name, values }) => [name, values]))];
}

describe('a chart of one click', () => {
  const columns = ['id', 'town', 'rain', 'sun'];
  const rows = [
    [1, 'Graz', 80, { digits: 'Infinity' }],
    [2, 'Köln', null, 5],
  ];

  it('draws measures along labels, and leaves out keys, NULL and infinity', () => {
    assert.deepEqual(plotted('bar', columns, rows), ['town', false, { rain: [80, null], sun: [null, 5] }]);
  });

  it('draws points of one measure against another', () => {
    assert.deepEqual(plotted('scatter', columns, rows), ['rain', true, { sun: [null, 5] }]);
  });

  it('writes years without a separator or a fraction, and other numbers as they come', () => {
    assert.deepEqual(ticksFor([2021, null, 2023]), { precision: 0, format: { useGrouping: false } });
    assert.deepEqual(ticksFor([2021, 50_000]), { precision: 0 });
    assert.deepEqual(ticksFor([2021, 2021.5]), {});
  });

  it('draws a lone column by row number, and nothing from text', () => {
    assert.deepEqual(plotted('line', ['n'], [[4], [9]]), [undefined, true, { n: [4, 9] }]);
    assert.deepEqual(plotted('line', ['a', 'b'], [['x', '7']]), ['a', false, {}]);
  });
});
