import assert from 'node:assert/strict';
import { withPaths } from '../../../src/frontends/editor/notebook/directive-lines';

describe('changing the paths of a cell', () => {
  it('changes those of its opening lines, and nothing else', () => {
    const cell = (folder) =>
      `--  Database:"${folder}data" \r\n\n-- note: a.csv\n-- import: ${folder}a as a\nselect 1;\n-- import: late.csv`;
    assert.equal(
      withPaths(cell(''), (path) => `../$&/${path}`),
      cell('../$&/'),
    );
  });

  it('quotes a path that would be read as another', () => {
    assert.equal(
      withPaths('-- import: a', () => './saved as csv'),
      '-- import: "./saved as csv"',
    );
  });
});
