import assert from 'node:assert/strict';
import { picturesIn, tableIn, textOf } from '../../../src/processes/webview/panel/result/readings';

describe('the readings of a result', () => {
  it('find the shallowest table, with the columns of every row', () => {
    const { path, columns } = tableIn({ tags: ['a'], data: { rows: [{ a: [[1]] }, { b: 2 }] } });
    assert.deepEqual([path, columns], ['data.rows', ['a', 'b']]);
    assert.equal(tableIn([1, 2]), undefined);
  });

  it('find images that the result holds, and none that it only points to', () => {
    const png = Buffer.from('89504e470d0a1a0a0000', 'hex').toString('base64');
    const value = {
      link: 'https://example.test/a.png',
      file: { type: 'Buffer', base64: png },
      page: 'data:text/html,x',
    };
    assert.deepEqual(picturesIn(value), [{ path: 'file.base64', url: `data:image/png;base64,${png}` }]);
  });

  it('give the text of MCP content, and otherwise JSON', () => {
    assert.equal(textOf({ content: [{ text: 'a' }, { text: 'b' }] }), 'a\nb');
    assert.equal(textOf({ content: [1] }), '{\n  "content": [\n    1\n  ]\n}');
  });
});
