import assert from 'node:assert/strict';
import { useSql } from './setup';

describe('a view of a result', () => {
  const world = useSql();
  async function viewed(values, view) {
    const connection = await world.connect();
    const { results } = await connection.run(`values ${values.map((value) => `(${value})`).join()}`);
    return (await connection.page(results[0].id, { offset: 0, limit: 99, ...view })).rows.flat();
  }
  const sorted = (words, locale?) =>
    viewed(
      words.map((word) => `'${word}'`),
      { sort: { column: 0, locale } },
    );

  it('sorts text whatever its case and accents, and numbers in it by size', async () => {
    const words = ['apple', 'Banana', 'Éclair', 'item 9', 'item 10', 'Zoo'];
    assert.deepEqual(await sorted(words.toReversed()), words);
  });

  it("sorts text as the reader's language does", async () => {
    assert.deepEqual(await sorted(['上海', '北京', '广州'], 'zh-cn'), ['北京', '广州', '上海']);
  });

  it('finds NULL by that whole word', async () => {
    const values = ['null', "''", "'annulled'", '0'];
    assert.deepEqual(await viewed(values, { filter: 'NULL' }), [null, 'annulled']);
    assert.deepEqual(await viewed(values, { filter: 'l' }), ['annulled']);
  });
});
