import assert from 'node:assert/strict';
import {
  calledNameAt,
  candidatesAt,
  chartAskedIn,
  usesTable,
  writtenName,
} from '../../../src/frontends/editor/notebook/sql-words';

const TABLES = ['orders', 'Order Lines', '客户'].map((name) => ({ name, temporary: name === '客户' }));

/** What completes at the `|`. */
function offered(marked) {
  const found = candidatesAt(marked.replace('|', ''), marked.indexOf('|'), TABLES);
  const names = (tables) => tables.map(({ name }) => name).join();
  return found && [names(found.columnsOf), names(found.tables), found.functions];
}

describe('reading half-typed SQL', () => {
  const ALL = 'orders,Order Lines,客户';

  it('offers only tables after from and join', () => {
    assert.deepEqual(offered('select * FROM or|'), ['', ALL, false]);
    assert.deepEqual(offered('select * from orders join /* c */ |'), ['', ALL, false]);
    assert.deepEqual(offered('select * from temp.|'), ['', '客户', false]);
  });

  it("offers the columns of the statement's own tables, or of all where it names none", () => {
    assert.deepEqual(offered("select * from 客户; select ';', t| from ORDERS; select 1"), [
      'orders',
      ALL,
      true,
    ]);
    assert.deepEqual(offered('select |'), [ALL, ALL, true]);
  });

  it('follows an alias', () => {
    assert.deepEqual(offered('select l.| from orders o join "Order Lines" as l'), ['Order Lines', '', false]);
    assert.deepEqual(offered('select o.to| from orders o join [Order Lines] l'), ['orders', '', false]);
  });

  it('reads on after a quote that is not closed yet', () => {
    const { start, end, columnsOf } = candidatesAt('select "to from orders', 10, TABLES);
    assert.deepEqual([start, end, columnsOf], [8, 10, [TABLES[0]]]);
  });

  it('offers nothing in a string or a comment', () => {
    for (const text of ["select 'a|'", "select '|", '-- database: ./|', '/* | */'])
      assert.equal(offered(text), undefined, text);
    assert.ok(offered("select 'a'|"));
  });

  it('finds a called name, a keyword too, but not a column or prose', () => {
    const sql = `select ADD (1), slug, 'f(1)', "my fn"(2)`;
    assert.deepEqual(
      [8, 17, 23, 32].map((offset) => calledNameAt(sql, offset)),
      ['add', undefined, undefined, 'my fn'],
    );
  });

  it('quotes a name only where SQLite needs it', () => {
    assert.deepEqual(['客户', 'Order', 'a "b"', '1st'].map(writtenName), [
      '客户',
      '"Order"',
      '"a ""b"""',
      '"1st"',
    ]);
  });

  it('takes a chart from a comment, not from a string', () => {
    assert.equal(chartAskedIn('-- Chart: Points\r\nselect 1'), 'scatter');
    assert.equal(chartAskedIn("select '\n-- chart: bar\n'"), undefined);
  });
});

describe('a cell uses a table', () => {
  it('where it names it in any spelling, but not in text, in a comment or to drop it', () => {
    assert.ok(usesTable('select 1; select * from temp."Rates"', 'rates'));
    assert.ok(!usesTable("select 'rates' -- rates\n; drop table rates", 'rates'));
  });
});
