import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { assertFails, rowsOf, udf, useSql, valueOf } from './setup';

const ENDLESS = 'with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n';
const numbers = (count) =>
  `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})`;

describe('SQL cells', () => {
  const world = useSql();

  it('gives a result for each statement, with exact values', async () => {
    const outcome = await world.workspace.query(`
      create table t (a); -- a comment; with a semicolon
      create trigger copy after insert on t when new.a = 'x;' begin
        insert into t values (case when 1 then 'y' end); select 1;
      end;;
      insert into t values ('x;'), (2);
      select a as "b;" from t where 0;
      select 9007199254740993, -9223372036854775808, 1.5, 9e999, x'00ff', null, '', 'é中😀', 'a' || char(0) || 'b', log(100)`);
    const [created, , inserted, empty, values] = valueOf(outcome);
    assert.deepEqual(created, { columns: [], rows: [], changes: 0 });
    assert.equal(inserted.changes, 2);
    assert.deepEqual(empty, { columns: ['b;'], rows: [], changes: 0 });
    assert.deepEqual(values.rows, [
      [
        9007199254740993n,
        -(2n ** 63n),
        1.5,
        Infinity,
        new Uint8Array([0, 255]),
        null,
        '',
        'é中😀',
        'a\0b',
        2,
      ],
    ]);
  });

  it('marks the statement that fails, and lets the earlier ones stand', async () => {
    const connection = await world.connect();
    const text = "create table t (a);\ninsert into t values ('é');\n  selec 1;\ninsert into t values (2)";
    const outcome = await connection.run(text);
    assertFails(outcome, { code: 'SQL_ERROR', message: /selec/ });
    assert.equal(text.slice(outcome.failed.start, outcome.failed.end), 'selec 1');
    assert.deepEqual([outcome.failed.line, outcome.results.length], [3, 2]);
    assert.deepEqual(await rowsOf(connection, 'select a from t'), [['é']]);
    assertFails(await connection.run('select\u00a01'), { hint: /no-break space/ });
  });

  it('keeps temp tables, pragmas and a transaction from cell to cell', async () => {
    const connection = await world.connect();
    const opened = await connection.run(
      'create temp table t (a); pragma foreign_keys = on; begin; insert into t values (1)',
    );
    assert.equal(opened.inTransaction, true);
    assert.deepEqual(await rowsOf(connection, 'select a, foreign_keys from t, pragma_foreign_keys'), [
      [1, 1],
    ]);
    assert.deepEqual(await rowsOf(connection, 'rollback; select a from t'), []);
  });

  it('has REGEXP, and refuses what would seem to touch another file', async () => {
    const connection = await world.connect();
    const sql = "select 'ab-1' regexp '^\\w+\\-\\d$', 'é' regexp '\\p{L}', 'a' regexp 'b', null regexp 'a'";
    assert.deepEqual(await rowsOf(connection, sql), [[1, 1, 0, null]]);
    assertFails(await connection.run("select 'a' regexp '('"), { code: 'SQL_ERROR', message: /regexp\(\)/ });
    for (const refused of [
      "attach 'x.db' as x",
      "ATTACH DATABASE '' || 'x' as x",
      "vacuum /**/ main INTO 'x.db'",
    ]) {
      assertFails(await connection.run(refused), { code: 'SQL_ERROR', message: /sandbox/ });
    }
    valueOf(await connection.run("attach ':memory:' as x; create table x.t (a); vacuum"));
  });

  it('pages, sorts and filters a result in the guest', async () => {
    const connection = await world.connect();
    const { results } = await connection.run(
      `${numbers(100_000)} select i, 'Row ' || i from n; values (x'01'), ('abcdef'), (9007199254740993), (null), (2.5)`,
    );
    const [many, mixed] = results.map(({ id }) => id);
    const view = { filter: 'row 9999', sort: { column: 0, descending: true } };
    assert.deepEqual(await connection.page(many, { offset: 9, limit: 5, ...view }), {
      rows: [
        [99990, 'Row 99990'],
        [9999, 'Row 9999'],
      ],
      positions: [99989, 9998],
      total: 11,
      cut: [],
    });
    const sorted = await connection.page(mixed, {
      offset: 0,
      limit: 9,
      sort: { column: 0 },
      longestValue: 3,
    });
    assert.deepEqual(sorted.rows.flat(), [null, 2.5, 9007199254740993n, 'abc', new Uint8Array([1])]);
    assert.deepEqual(sorted.cut, [[3, 0, 6]]);
    connection.release([many]);
    await assert.rejects(connection.page(many, { offset: 0, limit: 1 }), { code: 'NOT_FOUND' });
  });

  it('refuses an Outcome that is too large', async () => {
    const outcome = await world.workspace.query(`${numbers(40)} select hex(zeroblob(500000)) from n`);
    assertFails(outcome, { code: 'TOO_LARGE', hint: /--format csv/ });
  });

  for (const db of [undefined, 'data.db']) {
    it(`undoes a cancelled cell and keeps what was committed, ${db ? 'in a file' : 'in memory'}`, async () => {
      world.write({
        'spin.js': udf('spin', "export function main() { console.log('spinning'); for (;;); }"),
      });
      const connection = await world.connect(db);
      const { results } = await connection.run(
        'create table t (a); create temp table gone (a); insert into t values (1); select 1; begin exclusive; insert into t values (2)',
      );
      const stop = new AbortController();
      const options = { signal: stop.signal, onLog: () => stop.abort() };
      assertFails(await connection.run('commit; insert into t values (3); select spin()', options), {
        code: 'CANCELLED',
      });
      assert.deepEqual(
        world.notices.map(({ kind }) => kind),
        ['restarted'],
      );
      assert.deepEqual(await rowsOf(connection, 'select 1; select 1; select 1; select a from t'), [[1]]);
      assertFails(await connection.run('select * from gone'), { message: /no such table/ });
      await assert.rejects(connection.page(results[3].id, { offset: 0, limit: 1 }), { code: 'NOT_FOUND' });

      assertFails(await connection.run(`delete from t; ${ENDLESS}`, { timeoutMs: 200 }), { code: 'TIMEOUT' });
      assert.deepEqual(await rowsOf(connection, 'select a from t'), [[1]]);
    });
  }

  it('leaves the host free during an endless query, and ends it on closing', async () => {
    const connection = await world.connect();
    await connection.run('select 1');
    const running = connection.run(ENDLESS);
    assert.equal(await Promise.race([running, delay(100, 'free')]), 'free');
    await world.workspace.close();
    assertFails(await running, { code: 'CANCELLED' });
    assertFails(await world.workspace.query('select 1'), { code: 'CANCELLED' });
  });

  it('lists tables, columns and indexes without running a UDF', async () => {
    world.write({
      'f.js': udf('f', 'for (;;); export function main(a) { return a; }', { deterministic: true }),
    });
    const connection = await world.connect();
    valueOf(
      await connection.run(`create table t (id integer primary key, b text not null unique);
      create unique index i on t (b, f(b)); create temp view v as select f(b) as c from t`),
    );
    const [table, view] = await connection.schema();
    assert.deepEqual(table, {
      name: 't',
      kind: 'table',
      temporary: false,
      columns: [
        { name: 'id', type: 'INTEGER', notNull: false, primaryKey: true },
        { name: 'b', type: 'TEXT', notNull: true, primaryKey: false },
      ],
      indexes: [{ name: 'i', unique: true, columns: ['b', null] }],
    });
    assert.deepEqual([view.kind, view.temporary, view.columns[0].name], ['view', true, 'c']);
  });

  it('imports a file once, as a temp table or for good, and replaces a table only when asked', async () => {
    world.write({ 'rates.csv': 'code,"a ""rate""",id\n007,1.5,9007199254740993\n' });
    const connection = await world.connect('data.db');
    const imports = [{ path: 'rates.csv', table: 'r' }];
    assert.deepEqual(await rowsOf(connection, 'select * from temp.r', { imports }), [
      ['007', 1.5, 9007199254740993n],
    ]);
    assert.deepEqual(await rowsOf(connection, 'delete from r; select * from r', { imports }), []);
    assert.deepEqual(
      world.notices.map(({ imported }) => imported.rowCount),
      [1],
    );

    assert.equal(valueOf(await connection.import('rates.csv')).table, 'rates');
    assertFails(await connection.import('rates.csv'), { scriptCode: 'TABLE_EXISTS' });
    world.write({ 'rates.csv': 'n\n1\n2\n' });
    valueOf(await connection.import('rates.csv', { replace: true }));
    assert.deepEqual(valueOf(await world.workspace.query('select * from rates', { db: 'data.db' }))[0].rows, [
      [1],
      [2],
    ]);
  });
});
