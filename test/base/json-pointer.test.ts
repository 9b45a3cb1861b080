import assert from 'node:assert/strict';
import { pointerKeys, referent } from '../../src/base/json-pointer';

describe('a JSON Pointer', () => {
  it('has its tildes undone once, and keeps its percent signs', () => {
    assert.deepEqual(pointerKeys(''), []);
    assert.deepEqual(pointerKeys('/a~1b/~01/%20/'), ['a/b', '~1', '%20', '']);
  });

  it('leads from a $ref to a part of its own schema, or nowhere', () => {
    const root = { $defs: { 'my type': 1, 城市: 2, 'a/b': 3, '100%': 4 }, anyOf: [5] };
    for (const [reference, expected] of [
      ['#', root],
      ['#/$defs/my%20type', 1],
      ['#/%24defs/%E5%9F%8E%E5%B8%82', 2],
      ['#/$defs/a~1b', 3],
      ['#/$defs/100%', 4],
      ['#/anyOf/0', 5],
      ['#/$defs/constructor', undefined],
      ['#/anyOf/0/deeper', undefined],
      ['#anchor', undefined],
      ['other.json#/anyOf/0', undefined],
      [7, undefined],
    ])
      assert.equal(referent(root, reference), expected, String(reference));
  });
});
