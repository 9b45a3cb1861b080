import assert from 'node:assert/strict';
import { action, rowsOf, script, useSql, valueOf } from './setup';

const handler = (body, more) =>
  script(
    'event',
    { name: 'hear', table: 'notes', ...more },
    `export async function main(event) { const space = eidos.currentSpace;\n${body} }`,
  );
const RECORD = "await space.table('heard').create({ data: { event } });";
const TABLES =
  'create table notes (id integer primary key, n unique); create table heard (id integer primary key, event);';

describe('event handlers', function () {
  this.timeout(60_000);
  const world = useSql();
  const open = async () => {
    const connection = await world.connect(world.db);
    await rowsOf(connection, TABLES);
    return connection;
  };
  /** Through a connection of its own, which sees only what is saved. */
  const saved = async (sql) => valueOf(await world.workspace.query(sql, { db: world.db }))[0].rows.flat();
  const heard = async () => (await saved('select event from heard')).map((text) => JSON.parse(text));

  it('hear of each change in order, and have saved their writes when the cell is done', async () => {
    world.write({
      'e.js': handler(RECORD),
      'f.js': handler("throw new Error('no')", { name: 'other', table: 'heard', on: ['delete'] }),
    });
    const connection = await open();
    const outcome = await connection.run(
      'insert into notes values (7, 1); update notes set n = 2; delete from notes',
    );
    assert.equal(outcome.eventFailures, undefined);
    assert.deepEqual(await heard(), [
      { op: 'insert', table: 'notes', row: { id: 7, n: 1 }, old: null },
      { op: 'update', table: 'notes', row: { id: 7, n: 2 }, old: { id: 7, n: 1 } },
      { op: 'delete', table: 'notes', row: null, old: { id: 7, n: 2 } },
    ]);
    assert.deepEqual(await rowsOf(connection, 'select last_insert_rowid()'), [[7]]);
    assert.deepEqual(await saved('select name from sqlite_schema where sql is not null'), ['notes', 'heard']);
  });

  it('hear of nothing that is rolled back, and of nothing before its commit', async () => {
    world.write({
      'e.js': handler(RECORD),
      'a.js': action('add', 'await table.create({ data: { n: 9 } });'),
    });
    const connection = await open();
    const add = (n) => `insert into notes (n) values (${n});`;
    await rowsOf(
      connection,
      `begin; ${add(1)} rollback; begin; ${add(2)} savepoint s; ${add(3)} rollback to s`,
    );
    assert.equal((await connection.run('insert into notes (n) values (4), (2)')).ok, false);
    assert.deepEqual(await rowsOf(connection, 'select * from heard'), []);
    assert.equal((await connection.run(`commit; ${add(5)} select nothing`)).ok, false);
    valueOf(await connection.runAction('add', { table: 'notes', rowIds: ['1'] }, { dryRun: true }));
    valueOf(await world.workspace.query(`${add(6)} begin; ${add(7)}`, { db: world.db }));
    assert.deepEqual(
      (await heard()).map(({ row }) => row.n),
      [2, 5, 6],
    );
  });

  it('hear of the rows that go with a dropped parent, also just after a change of the schema', async () => {
    world.write({ 'e.js': handler(RECORD, { table: 'kids', on: ['delete'] }) });
    await rowsOf(
      await open(),
      `pragma foreign_keys = on; create table kids (note references notes on delete cascade);
      insert into notes values (7, 1); insert into kids values (7); alter table kids add more; drop table notes`,
    );
    assert.deepEqual(await heard(), [
      { op: 'delete', table: 'kids', row: null, old: { note: 7, more: null } },
    ]);
  });

  it('hear of imports and actions, and are undone with an action', async () => {
    world.write({
      'e.js': handler(RECORD),
      'notes.csv': 'n\n1\n',
      'a.js': action('add', 'await table.create({ data: { n: 9 } });'),
    });
    const connection = await open();
    valueOf(await connection.import('notes.csv', { replace: true }));
    valueOf(await connection.runAction('add', { table: 'notes', rowIds: ['1'] }));
    assert.deepEqual(
      (await heard()).map(({ row }) => row.n),
      [1, 9],
    );
    valueOf(await connection.undo());
    assert.deepEqual([await saved('select n from notes'), (await heard()).length], [[1], 1]);
    await rowsOf(connection, 'delete from notes');
    assert.equal((await heard()).length, 2);
  });

  it('report a failure with its line, and undo nothing', async () => {
    const connection = await open();
    for (const [at, [body, message, line, count]] of [
      [
        `${RECORD}\nthrow new Error('no');`,
        /^hear failed after the insert in notes, which stands: no$/,
        4,
        2,
      ],
      ['\n\nreturn );', /Unexpected token/, 5, 2],
      ['for (;;);', /within 2 s\. The line shown is where/, 1, 2],
    ].entries()) {
      world.write({ 'e.js': handler(body) });
      await world.workspace.list();
      const { ok, eventFailures } = await connection.run('insert into notes (n) values (null), (null)', {
        timeoutMs: 2000,
      });
      assert.deepEqual([ok, eventFailures.length, eventFailures[0].location.line], [true, count, line]);
      assert.match(eventFailures[0].message, message);
      assert.deepEqual(await saved('select count(*) from notes'), [2 * (at + 1)]);
    }
    assert.equal((await heard()).length, 2);
    assert.equal(world.notices.filter(({ kind }) => kind === 'event-failed').length, 6);
  });

  it('are stopped where they keep setting each other off', async () => {
    world.write({ 'e.js': handler("await space.table('notes').create({ data: {} });") });
    const connection = await open();
    const { eventFailures } = await connection.run('insert into notes (n) values (1)');
    assert.match(eventFailures[0].message, /keep setting each other off, through notes/);
    assert.deepEqual(await saved('select count(*) from notes'), [9]);
    assert.equal((await connection.run('select 1')).eventFailures, undefined);
  });

  it('can be cancelled, which leaves the cell saved', async () => {
    world.write({ 'e.js': handler("console.log('begun'); for (;;);") });
    const controller = new AbortController();
    const options = { signal: controller.signal, onLog: () => controller.abort() };
    const { ok, eventFailures } = await (await open()).run('insert into notes (n) values (1), (2)', options);
    assert.deepEqual([ok, eventFailures.map(({ code }) => code)], [true, ['CANCELLED']]);
    assert.deepEqual(await saved('select n from notes'), [1, 2]);
  });

  it('run by hand on a database that stays as it is', async () => {
    world.write({
      'e.js': handler(`${RECORD} return [event, await space.table('heard').count()];`, {
        database: 'data.db',
      }),
    });
    await open();
    const event = { op: 'insert', table: 'notes', row: { n: 1 }, old: null };
    assert.deepEqual(valueOf(await world.workspace.run('hear', { row: { n: 1 } })), [event, 1]);
    assert.deepEqual(await heard(), []);
  });
});
