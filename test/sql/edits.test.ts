import assert from 'node:assert/strict';
import { action, assertFails, rowsOf, script, useSql, valueOf } from './setup';

const MONEY = script(
  'field',
  { name: 'money' },
  `export const main = () => ({
    parse(text) { if (!/^\\$\\d/.test(text)) throw new Error('Write it as $1.50.'); return Math.round(text.slice(1) * 100); },
    format: (cents) => '$' + (cents / 100).toFixed(2),
  });`,
);
const ITEMS = `create table items (name text, price MONEY, count integer default 1, note, total as (price * count));
  insert into items (name, price) values ('tea', 150), ('jam', null);`;

describe('field types and edits', function () {
  this.timeout(60_000);
  const world = useSql();
  let connection;
  const shown = async (sql) => (await connection.run(sql)).results.at(-1).id;
  const pageOf = async (result) => connection.page(result, { offset: 0, limit: 10, formatted: true });
  const update = (result, position, column, text) =>
    connection.edit({ op: 'update', result, position, column, text });
  beforeEach(async () => {
    world.write({ 'money.js': MONEY });
    connection = await world.connect(world.db);
    await rowsOf(connection, ITEMS);
  });

  it('formats the columns of that type, under any name, and leaves SQL the stored value', async () => {
    const sql =
      'select a.price as cost, a.price + 0 as price, b.* from items a join (select price from items) b using (price)';
    const { rows, formatted } = await pageOf(await shown(sql));
    assert.deepEqual(
      [rows, formatted],
      [
        [[150, 150, 150]],
        [
          [0, 0, '$1.50'],
          [0, 2, '$1.50'],
        ],
      ],
    );
    const text = await shown(
      "create table t (a money text); insert into t values ('007'), (null); select * from t",
    );
    assert.deepEqual(
      [(await pageOf(text)).rows, (await pageOf(text)).formatted],
      [[['007'], [null]], [[0, 0, '$0.07']]],
    );
    assert.deepEqual(valueOf(await world.workspace.run('money', { text: '$2' })), {
      value: 200,
      text: '$2.00',
    });
  });

  it('shows the stored value where the type fails, and says why', async () => {
    for (const [code, message, line] of [
      ["export const main = () => ({ parse() {},\nformat() { throw new Error('no'); } });", /^money: no$/, 3],
      ['export const main = () => ({});', /parse and format/, 1],
      ['\nexport const main = (;', /Unexpected token/, 3],
    ]) {
      world.write({ 'money.js': script('field', { name: 'money' }, code) });
      const { rows, formatError } = await pageOf(await shown('select price from items'));
      assert.deepEqual([rows, formatError.location.line], [[[150], [null]], line]);
      assert.match(formatError.message, message);
    }
    world.write({
      'money.js': script(
        'field',
        { name: 'money' },
        'export const main = () => ({ parse() { for (;;); }, format: String });',
      ),
    });
    const edit = {
      op: 'update',
      result: await shown('select price from items'),
      position: 0,
      column: 0,
      text: '1',
    };
    assertFails(await connection.edit(edit, { timeoutMs: 2000 }), {
      code: 'TIMEOUT',
      message: /running money/,
    });
    assert.deepEqual(await rowsOf(connection, 'select price from items'), [[150], [null]]);
  });

  it('changes, adds and deletes rows, and undoes the last of these', async () => {
    const result = await shown('select name as title, price, count, note from items');
    const rows = async () => (await pageOf(result)).rows;
    for (const [column, text] of ['007', '$2.25', '12', '4.5'].entries())
      valueOf(await update(result, 1, column, text));
    for (const [column, text] of ['', '', '', null].entries()) valueOf(await update(result, 0, column, text));
    assert.deepEqual(await rows(), [
      ['', null, null, null],
      ['007', 225, 12, 4.5],
    ]);
    assertFails(await update(result, 1, 1, 'much'), { message: /Write it as \$1\.50/ });
    valueOf(await connection.edit({ op: 'insert', result, texts: { price: '$3' } }));
    valueOf(await connection.edit({ op: 'delete', result, positions: [0, 1] }));
    assert.deepEqual(await rows(), [[null, 300, 1, null]]);
    valueOf(await connection.undo());
    assert.equal((await rows()).length, 3);
    assert.deepEqual(
      valueOf(await world.workspace.query('select count(*) from items', { db: world.db }))[0].rows,
      [[3]],
    );
  });

  it('edits only what is a column of the table as it stands', async () => {
    const result = await shown(
      'select upper(name) as name, i.name n, \'name\', name isnull, "count", i.*, rowid from items i',
    );
    const all = ['name', 'price', 'count', 'note', null];
    assert.deepEqual((await connection.editableColumns(result)).sources, [
      null,
      'name',
      null,
      null,
      'count',
      ...all,
      null,
    ]);
    assertFails(await update(result, 0, 0, 'x'), { message: /computed/ });
    assertFails(await update(await shown('select count(*) from items'), 0, 0, 'x'), { message: /one table/ });
  });

  it('takes no literal for a column, or for a table with its columns', async () => {
    const result = await shown(
      `create table t (a, x, "current_date"); select 2.*a, x'00', current_date, x, "current_date" from t`,
    );
    const { sources } = await connection.editableColumns(result);
    assert.deepEqual(sources, [null, null, null, 'x', 'current_date']);
  });

  it('does not let a query sort by the key that is added to it', async () => {
    const { error } = await connection.run('select name from items order by 2');
    assert.match(error.message, /ORDER BY term out of range/);
  });

  it('refuses a row that has changed, an open transaction, and what a validator refuses', async () => {
    world.write({
      'v.js': script(
        'validator',
        { name: 'named', table: 'items' },
        "export const main = (row) => !!row.name || 'No name.';",
      ),
    });
    await world.workspace.list();
    const result = await shown('select name from items');
    assertFails(await update(result, 0, 0, ''), { message: /^No name\.$/ });
    await rowsOf(connection, "update items set name = 'oil' where name = 'tea'");
    assertFails(await update(result, 0, 0, 'x'), { message: /has changed/ });
    await rowsOf(connection, 'begin');
    assertFails(await update(result, 1, 0, 'x'), { message: /transaction is open/ });
  });

  it('runs an action on the rows that meet a condition', async () => {
    world.write({ 'a.js': action('name', 'return row.name;') });
    const where = (where) => connection.runAction('name', { table: 'items', where });
    assert.deepEqual(valueOf(await where('price is null -- unpriced')), ['jam']);
    assert.deepEqual(valueOf(await where("name = ';'")), []);
    for (const condition of ['', '1); delete from items; --', '0) union select (1'])
      assertFails(await where(condition), { message: /one SQL expression/ });
    assertFails(await where('prize > 1'), { message: /no such column/ });
  });
});
