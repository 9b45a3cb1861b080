import assert from 'node:assert/strict';
import { check, complete } from '../../../src/processes/webview/panel/json/language';

const schemaText = JSON.stringify({
  $schema: 'http://json-schema.org/draft-07/schema#',
  required: ['rows', 'price'],
  properties: {
    price: { enum: ['$1', '${x}'], default: '$1' },
    pattern: { type: 'string', pattern: '^a$' },
    rows: { type: 'array', items: { properties: { size: { type: 'integer' } } } },
  },
});

describe("the panel's JSON view", () => {
  const found = async (text, withoutPatterns) =>
    (await check({ schemaText, text, offset: 0, withoutPatterns })).map(({ path, line, isMissing }) => [
      path,
      line,
      isMissing,
    ]);

  it('places each problem, and does not miss what has a default', async () => {
    assert.deepEqual(await found('{}'), [['', 1, true]]);
    assert.deepEqual(await found('{"rows": [{},\n{"size": 1.5}]}'), [['rows[1].size', 2, false]]);
    assert.deepEqual(await found('{"rows": [],}'), [['', 1, false]]);
  });

  it('can leave patterns out, and still checks a property of that name', async () => {
    assert.equal((await found('{"rows": [], "pattern": "b"}')).length, 1);
    assert.equal((await found('{"rows": [], "pattern": "b"}', true)).length, 0);
    assert.equal((await found('{"rows": [], "pattern": 1}', true)).length, 1);
  });

  it('completes names and values as plain text', async () => {
    const at = async (marked) => {
      const suggestions = await complete({
        schemaText,
        text: marked.replace('|', ''),
        offset: marked.indexOf('|'),
      });
      return suggestions.map(({ text, caret }) => `${text.slice(0, caret)}|${text.slice(caret)}`);
    };
    assert.deepEqual(await at('{"ro|"}'), ['"rows": [|]']);
    const [{ start, end }] = await complete({ schemaText, text: '{"ro}', offset: 4 });
    assert.deepEqual([start, end], [1, 4]);
    assert.deepEqual(await at('{"price": |}'), ['"$1"|', '"${x}"|']);
  });
});
