import assert from 'node:assert/strict';
import fs from 'node:fs';
import { action, assertFails, rowsOf, udf, useSql, valueOf } from './setup';

const FLIP = action('flip', 'await table.rows.update(ctx.rowId, { done: !row.done }); return ctx;');
const TASKS = `create table tasks (title, done);
  insert into tasks values ('a', 0), ('b', 1), ('c', 0), ('a', 0);`;

describe('row actions', () => {
  const world = useSql();
  const lastResult = async (connection, sql) => (await connection.run(sql)).results.at(-1);

  it('changes the chosen rows of a result that shows no key, and undoes it with its triggers', async () => {
    world.write({ 'flip.js': FLIP });
    const connection = await world.connect('data.db');
    const { id, columns } = await lastResult(
      connection,
      `${TASKS} create temp table log (a);
       create temp trigger logs after update on tasks begin insert into log values (1); end;
       select title, done from tasks t order by 1 desc, rowid`,
    );
    assert.deepEqual(columns, ['title', 'done']);
    const shown = async () => (await connection.page(id, { offset: 0, limit: 9 })).rows.join(' ');
    const saved = async () =>
      valueOf(await world.workspace.query('select done from tasks', { db: 'data.db' }))[0].rows.join();

    assert.deepEqual(
      valueOf(await connection.runAction('flip', { result: id, positions: [1, 3] }, { viewId: 'cell' })),
      [
        { tableId: 'tasks', viewId: 'cell', rowId: '2' },
        { tableId: 'tasks', viewId: 'cell', rowId: '4' },
      ],
    );
    assert.deepEqual([await shown(), await saved()], ['c,0 b,0 a,0 a,1', '0,0,0,1']);
    assert.deepEqual(await rowsOf(connection, 'select count(*) from log'), [[2]]);
    assert.equal(connection.undoable, 'flip');

    valueOf(await connection.undo());
    assert.deepEqual([await shown(), await saved()], ['c,0 b,1 a,0 a,0', '0,1,0,0']);
    assert.deepEqual(await rowsOf(connection, 'select count(*) from log'), [[0]]);
    assertFails(await connection.undo(), { code: 'NOT_FOUND' });

    valueOf(await connection.runAction('flip', { table: 'tasks', rowIds: ['1'] }));
    await connection.run('insert into log values (1)');
    assert.equal(connection.undoable, undefined);
  });

  it('refuses a row that is no longer what the result showed', async () => {
    world.write({ 'remove.js': action('remove', 'await table.rows.delete(ctx.rowId);') });
    const [connection, other] = [await world.connect('data.db'), await world.connect('data.db')];
    const reuse = "delete from tasks where rowid = 4; insert into tasks values ('new', 0)";
    const changes = [
      ['', () => other.run(reuse)],
      ['', () => connection.run(reuse)],
      ['', () => other.run('update tasks set done = 1 where rowid = 4')],
      ['', () => other.run('alter table tasks drop column done')],
      ["begin; update tasks set title = 'draft';", () => connection.run('rollback')],
      ['create temp table tasks as select * from main.tasks;', () => connection.run(reuse)],
    ];
    for (const [before, change] of changes) {
      const { id } = await lastResult(
        connection,
        `drop table if exists tasks; ${TASKS} ${before} select upper(title), done from tasks`,
      );
      valueOf(await change());
      assertFails(await connection.runAction('remove', { result: id, positions: [0, 3] }), {
        code: 'NOT_FOUND',
        message: /has changed or gone/,
      });
      assert.deepEqual(await rowsOf(connection, 'select count(*) from tasks'), [[4]]);
    }
  });

  it('takes a row that is as it was shown, whatever became of the others', async () => {
    world.write({ 'flip.js': FLIP });
    const connection = await world.connect('data.db');
    const { id } = await lastResult(connection, `${TASKS} select * from tasks`);
    valueOf(await world.workspace.query('delete from tasks where rowid = 1', { db: 'data.db' }));
    assert.equal(valueOf(await connection.runAction('flip', { result: id, positions: [2] }))[0].rowId, '3');
    const sample = await lastResult(connection, 'select title, random() from tasks');
    valueOf(await connection.runAction('flip', { result: sample.id, positions: [0] }));
  });

  it("hands an action its variables as the context's env", async () => {
    world.write({ 'greet.js': action('greet', 'return ctx.env;') });
    await world.workspace.setVariable('greet', 'GREETING', 'hello');
    const connection = await world.connect();
    await connection.run(TASKS);
    const outcome = await connection.runAction('greet', { table: 'tasks', rowIds: ['1'] });
    assert.deepEqual(valueOf(outcome), [{ GREETING: 'hello' }]);
  });

  it('says why the rows of a result are not those of one table', async () => {
    const connection = await world.connect();
    await connection.run(`${TASKS} create view v as select * from tasks`);
    const sources = {
      'select * from main."Tasks" as t where done limit 1': 'tasks',
      'select max(done, 1), count(*) over (), (select count(*) from tasks) from tasks': 'tasks',
      'with one as (select 1) select 1 is distinct from done from tasks': 'tasks',
      'select abs(max(done)) from tasks': 'summary',
      'select distinct title from tasks': 'summary',
      'select title from tasks group by 1': 'summary',
      'select * from tasks, tasks b': 'several-tables',
      'select * from tasks union select * from tasks': 'several-tables',
      'with tasks as (select 1) select * from tasks': 'no-table',
      'select * from (select * from tasks)': 'no-table',
      'select * from v': 'read-only',
      'update tasks set done = 1 returning *': 'not-a-query',
    };
    const { results } = await connection.run(Object.keys(sources).join(';'));
    assert.deepEqual(
      results.map(({ source }) => source.table ?? source.reason),
      Object.values(sources),
    );
  });

  it('takes as rowId the _id, else a primary key, else the rowid', async () => {
    world.write({ 'flip.js': FLIP });
    const connection = await world.connect();
    const tables = {
      "(k integer primary key, done, _id); insert into t values (5, 0, '007'), (6, 0, 7)": '007',
      '(k primary key, done); insert into t values (9007199254740993, 0), (9007199254740992, 0)':
        '9007199254740993',
      "(k blob primary key, done); insert into t values (x'0a', 0), (x'0b', 0)": '0a',
      '(rowid, done); insert into t values (9, 0), (1, 0)': '1',
      "(a, b, done, primary key (a, b)) without rowid; insert into t values ('x', 1, 0), ('x', 2, 0)":
        '["x","1"]',
    };
    for (const [definition, rowId] of Object.entries(tables)) {
      const { id } = await lastResult(
        connection,
        `drop table if exists t; create table t ${definition}; select done from t`,
      );
      assert.equal(
        valueOf(await connection.runAction('flip', { result: id, positions: [0] }))[0].rowId,
        rowId,
      );
      assert.deepEqual(await rowsOf(connection, 'select done from t'), [[1], [0]]);
    }
    const { id } = await lastResult(
      connection,
      "create table twins (_id, done); insert into twins values ('a', 0), ('a', 0); select * from twins",
    );
    assertFails(await connection.runAction('flip', { result: id, positions: [0] }), {
      message: /2 rows of twins/,
    });
    assertFails(await connection.runAction('flip', { table: 'twins', rowIds: ['z'] }), {
      code: 'NOT_FOUND',
      hint: /looked up by _id\./,
    });
    assertFails(await connection.runAction('flip', { table: 'twin', rowIds: ['a'] }), { hint: /twins/ });
  });

  it('changes nothing when it throws, says success: false, runs out of time or is a dry run', async () => {
    const then = (name, end) =>
      action(name, `await table.rows.delete(ctx.rowId); if (ctx.rowId === '2') { ${end} }`);
    world.write({
      'throws.js': then('throws', "throw new Error('no');"),
      'refuses.js': then('refuses', "return { success: false, error: 'no' };"),
      'hangs.js': then('hangs', 'for (;;);'),
      'flip.js': FLIP,
    });
    const connection = await world.connect('data.db');
    await connection.run(`${TASKS} create temp table kept (a)`);
    const before = fs.readFileSync(world.db);
    const rows = { table: 'tasks', rowIds: ['1', '2'] };
    assertFails(await connection.runAction('throws', rows), { code: 'TOOL_FAILED', message: 'Row 2: no' });
    assertFails(await connection.runAction('refuses', rows), { code: 'TOOL_FAILED' });
    assertFails(await connection.runAction('hangs', rows, { timeoutMs: 2000 }), { code: 'TIMEOUT' });
    valueOf(await connection.runAction('flip', rows, { dryRun: true }));
    assert.deepEqual(await rowsOf(connection, 'select * from kept; select group_concat(done) from tasks'), [
      ['0,1,0,0'],
    ]);
    assert.deepEqual(fs.readFileSync(world.db), before);
    await connection.run('begin');
    assertFails(await connection.runAction('flip', rows), { message: /transaction is open/ });
  });

  it('changes nothing when a statement ends its transaction, or never ends', async () => {
    world.write({
      'spin.js': udf('spin', 'export function main() { for (;;); }'),
      'stubborn.js': action(
        'stubborn',
        'await table.rows.update(1, { done: 9 }).catch(() => {}); await table.rows.delete(2);',
      ),
      'flip.js': FLIP,
    });
    const connection = await world.connect();
    await connection.run(`${TASKS} create trigger guard before update on tasks begin
      select iif(new.done = 9, raise(rollback, 'no'), spin()); end`);
    const rows = { table: 'tasks', rowIds: ['1'] };
    assertFails(await connection.runAction('stubborn', rows), { code: 'SQL_ERROR' });
    assertFails(await connection.runAction('flip', rows, { timeoutMs: 2000 }), { code: 'TIMEOUT' });
    assert.deepEqual(await rowsOf(connection, 'select group_concat(done) from tasks'), [['0,1,0,0']]);
  });

  it('finishes the calls that it did not await, and changes nothing if one fails', async () => {
    world.write({
      'each.js': action(
        'each',
        '[1, 3].forEach(async (id) => { await table.count(); await table.rows.update(id, { done: 5 }); });',
      ),
      'half.js': action('half', 'table.rows.update(2, { done: 7 }); table.rows.update(2, { nope: 1 });'),
    });
    const connection = await world.connect();
    await connection.run(TASKS);
    const rows = { table: 'tasks', rowIds: ['1'] };
    valueOf(await connection.runAction('each', rows));
    assertFails(await connection.runAction('half', rows), { message: /no column nope/ });
    assert.deepEqual(await rowsOf(connection, 'select group_concat(done) from tasks'), [['5,1,5,0']]);
  });

  describe('the eidos API', () => {
    /** What each expression gives, or the message of what it throws. `t` is a table with an awkward name. */
    async function evaluate(expressions, options) {
      const calls = expressions.map(
        (code) => `await (async () => ${code})().catch((error) => error.message)`,
      );
      world.write({
        'try.js': action('try', `const t = eidos.space.table('a "t"');\nreturn [${calls.join(',\n')}];`),
      });
      const connection = await world.connect();
      await connection.run(`create table "a ""t""" (_id text primary key, n, s);
        insert into "a ""t""" values ('a', 1, '50%'), ('b', 2, '500'), ('c', 3, null);
        create table wide (big, bytes); insert into wide values (9007199254740993, x'01');
        attach ':memory:' as other; create table other.secret (a)`);
      return valueOf(await connection.runAction('try', { table: 'wide', rowIds: ['1'] }, options))[0];
    }
    const check = async (expected) =>
      assert.deepEqual(await evaluate(Object.keys(expected)), Object.values(expected));

    it('has the first generation', () =>
      check({
        "t.rows.get('a')": { _id: 'a', n: 1, s: '50%' },
        "t.rows.get('z')": null,
        '(await t.rows.query({ s: null }))[0]._id': 'c',
        '(await t.rows.query({}, { limit: 1, offset: 1 })).map((r) => r.n)': [2],
        '(await t.rows.create({ n: 4 }))._id.length': 36,
        "(await t.rows.batchCreate([{ _id: 'x' }, { _id: 'y' }])).length": 2,
        "t.rows.update('x', { n: true, s: { a: new Date(0) } })": {
          _id: 'x',
          n: 1,
          s: '{"a":"1970-01-01T00:00:00.000Z"}',
        },
        "[await t.rows.delete('x'), await t.rows.delete('x'), await t.rows.batchDelete(['y', 'a'])]": [
          true,
          false,
          true,
        ],
        't.rows.count()': 3,
        "t.rows.findMany({ where: { n: 2 }, select: ['s'] })": [{ s: '500' }],
      }));

    it('has the second generation', () => {
      const ids = (where) => `(await t.findMany({ where: ${where} })).map((r) => r._id).join('')`;
      return check({
        [ids('{ n: { gt: 1, lte: 2 } }')]: 'b',
        [ids('{ OR: [{ n: { lt: 2 } }, { n: { gte: 3 } }], NOT: { s: null } }')]: 'a',
        [ids('{ AND: [{ n: { in: [1, 2] } }, { n: { notIn: [1] } }] }')]: 'b',
        [ids('{ s: { not: null }, n: { not: { equals: 2 } } }')]: 'a',
        [ids("{ s: { contains: '0%' } }")]: 'a',
        [ids("{ s: { startsWith: '5', endsWith: '0' } }")]: 'b',
        [ids('{ n: { in: [] } }')]: '',
        [ids(`{ s: "' or 1 --" }`)]: '',
        "t.findMany({ orderBy: { n: 'desc' }, skip: 1, take: 1, select: { n: true } })": [{ n: 2 }],
        "t.findFirst({ orderBy: [{ s: 'asc' }], select: { s: false } })": { _id: 'c', n: 3 },
        "t.findUnique({ where: { _id: 'z' } })": null,
        "t.create({ data: { _id: 'd', n: 4 } })": { _id: 'd', n: 4, s: null },
        "t.createMany({ data: [{ _id: 'd' }, { _id: 'e' }], skipDuplicates: true })": { count: 1 },
        "(await t.update({ where: { _id: 'e' }, data: { n: 5 } })).n": 5,
        "t.updateMany({ where: { n: { gt: 3 } }, data: { s: 'x' } })": { count: 2 },
        "(await t.delete({ where: { _id: 'a' } })).n": 1,
        "t.deleteMany({ where: { s: 'x' } })": { count: 2 },
        't.count({ where: { n: { gt: 0 } } })': 2,
      });
    });

    it('keeps 64-bit integers and bytes exact', () =>
      check({
        '[typeof row.big, row.bytes instanceof Uint8Array]': ['bigint', true],
        '(await table.rows.update(ctx.rowId, { big: row.big + 2n })).big === 9007199254740995n': true,
        '[...(await table.rows.create({ bytes: Buffer.from([2, 3]) })).bytes]': [2, 3],
      }));

    it('names what is unknown, and never widens a mistaken condition to every row', () =>
      check({
        "eidos.space.table('nope').count()": 'There is no table nope.',
        "eidos.space.table('secret').count()": 'There is no table secret.',
        "eidos.space.table('other.secret').count()": 'There is no table other.secret.',
        "t.rows.update('a', { 'n = 1 --': 1 })": 'There is no column n = 1 -- in a "t".',
        't.deleteMany({ where: { n: { above: 1 } } })': 'There is no operator above.',
        't.deleteMany({ were: { n: 1 } })': 'There is no option were here.',
        't.deleteMany({ where: { n: undefined } })':
          'The condition on n is undefined. Leave it out, or use null.',
        "t.deleteMany({ where: { n: Number('x') } })":
          'The condition on n is NaN. Leave it out, or use null.',
        't.deleteMany({ where: { n: Date.now } })':
          'The condition on n is a function. Leave it out, or use null.',
        "t.updateMany({ where: { s: new Date('x') }, data: { n: 0 } })":
          'The condition on s is an invalid date. Leave it out, or use null.',
        't.delete({ where: { n: { gt: 1 } } })':
          'There are 2 rows of a "t" to match this `where`, where one is needed.',
        "t.rows.update('z', { n: 1 })": 'There is no row of a "t" with the id z.',
        "t.findMany({ orderBy: { n: 'desc; --' } })": 'The order of n must be "asc" or "desc".',
        't.count()': 3,
      }));

    it('refuses an operator in an update, and stores any other object as JSON', () => {
      const refusal = (operator) =>
        `An update has no operator ${operator}. Give n its new value, or JSON.stringify(…) to store that object.`;
      const stored = (value) => `(await t.update({ where: { _id: 'a' }, data: { s: ${value} } })).s`;
      return check({
        "t.update({ where: { _id: 'a' }, data: { n: { increment: 1 } } })": refusal('increment'),
        "t.updateMany({ data: { s: 'x', n: { multiply: 2 } } })": refusal('multiply'),
        "t.rows.update('a', { n: { set: 5 } })": refusal('set'),
        '(await t.findMany()).map((r) => r.n)': [1, 2, 3],
        [stored('{ set: 1, game: 2 }')]: '{"set":1,"game":2}',
        [stored('{}')]: '{}',
        [stored('JSON.stringify({ increment: 1 })')]: '{"increment":1}',
      });
    });

    it('passes on notices', async () => {
      const notices = [];
      await evaluate(["eidos.currentSpace.notify({ title: 'Done', description: '2 rows' })"], {
        onNotify: (text) => notices.push(text),
      });
      assert.deepEqual(notices, ['Done: 2 rows']);
    });
  });
});
