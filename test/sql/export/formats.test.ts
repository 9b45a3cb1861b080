import assert from 'node:assert/strict';
import { exportRows } from '../../../src/sql/export/formats';

async function exported(...args: Parameters<typeof exportRows>) {
  let text = '';
  for await (const piece of exportRows(...args)) text += piece;
  return text;
}

const VALUES = [null, '', -9223372036854775808n, -1.5, Infinity, new Uint8Array([0, 1, 255]).subarray(1)];
const NAMES = ['a', 'b', 'c', 'd', 'e', 'f'];

describe('exports', () => {
  it('spell every kind of value exactly', async () => {
    assert.equal(
      await exported('csv', NAMES, [[VALUES]]),
      `a,b,c,d,e,f\n,"",-9223372036854775808,-1.5,9e999,x'01ff'\n`,
    );
    assert.equal(
      await exported('json', NAMES, [[VALUES]]),
      `[\n  {"a": null, "b": "", "c": -9223372036854775808, "d": -1.5, "e": 9e999, "f": "x'01ff'"}\n]\n`,
    );
    const markdown = await exported('markdown', NAMES, [[VALUES]]);
    assert.equal(markdown.split('\n')[2], `| *NULL* |  | -9223372036854775808 | -1.5 | 9e999 | x'01ff' |`);
  });

  it('join pages, empty ones too, and lose no column that shares a name', async () => {
    const text = await exported('json', ['id', 'id', 'id_2'], [[], [[1, 2, 3]], [], [[4, 5, 6]]]);
    assert.deepEqual(JSON.parse(text), [
      { id: 1, id_3: 2, id_2: 3 },
      { id: 4, id_3: 5, id_2: 6 },
    ]);
    assert.equal(await exported('json', ['id'], []), '[]\n');
  });

  it('give a spreadsheet no formula, in a header or a value', async () => {
    const texts = [
      '=1+1',
      '+A1',
      '-2+3',
      '@SUM(A1)',
      ' =1',
      '\t1',
      'a;=1+1',
      'a\n-b',
      '-5',
      'a;-5',
      'say "x", ok',
      null,
    ];
    assert.equal(
      await exported('csv', ['=h'], [texts.map((text) => [text])]),
      `'=h\n'=1+1\n'+A1\n'-2+3\n'@SUM(A1)\n' =1\n"'\t1"\n"a;'=1+1"\n"a\n'-b"\n-5\n"a;-5"\n"say ""x"", ok"\n""\n`,
    );
  });

  it('mark a CSV file as UTF-8', async () => {
    assert.equal(await exported('csv', ['é'], [], { toFile: true }), '\uFEFFé\n');
  });

  it('keep Markdown text as text', async () => {
    assert.equal(
      await exported('markdown', ['order_id|x'], [[['<img src=x> ![a](http://b) _c_ *d* `e` \\\nf']]]),
      '| order_id\\|x |\n| --- |\n| \\<img src=x\\> !\\[a\\](http\\://b) \\_c\\_ \\*d\\* \\`e\\` \\\\<br>f |\n',
    );
  });
});
