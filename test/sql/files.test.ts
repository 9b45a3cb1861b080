import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { overwriteWithJournal } from '../../src/sql/files/overwrite';
import { assertFails, describeWithNative, native, rowsOf, useSql, valueOf } from './setup';

const THOUSAND = 'with recursive n(i) as (select 1 union all select i + 1 from n where i < 1000)';

/** A sqlite3 program that has run `sql` and keeps the file open. */
async function holdOpen(file, sql) {
  const child = spawn('sqlite3', [file], { stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  child.stdin.write(`.output /dev/null\n${sql};\n.output\nselect 'ready';\n`);
  await once(child.stdout, 'data');
  return { close: () => (child.stdin.end(), exited), crash: () => (child.kill('SIGKILL'), exited) };
}

describeWithNative('database files', () => {
  const world = useSql();
  const query = (sql, db = 'data.db') => world.workspace.query(sql, { db });
  const state = (file = world.db) => [
    fs.readFileSync(file),
    fs.statSync(file).mtimeMs,
    fs.statSync(file).ino,
  ];

  it('are created by the first change, and left alone by a cell that commits none', async () => {
    const connection = await world.connect('data.db');
    await rowsOf(connection, 'create temp table x (a); select 1');
    await connection.schema();
    assert.deepEqual(fs.readdirSync(world.root), []);
    await rowsOf(connection, 'create table t (a); insert into t values (1)');
    const before = state();
    await rowsOf(
      connection,
      'select * from t; insert into x values (1); delete from t where 0; begin; delete from t; rollback',
    );
    await rowsOf(connection, 'begin; insert into t values (2)');
    assert.deepEqual(state(), before);
    await rowsOf(connection, 'commit; pragma user_version = 7');
    assert.equal(native(world.db, 'select sum(a) from t; pragma user_version'), '3\n7');
    assert.deepEqual(fs.readdirSync(world.root), ['data.db']);
    assertFails(await query('create table t (a)', 'no/folder.db'), {
      code: 'NOT_FOUND',
      message: /folder does not exist/,
    });
  });

  it('keep their permissions, page size, WAL mode and links', async () => {
    native(world.db, 'pragma page_size = 1024; pragma journal_mode = wal; create table t (a)');
    fs.chmodSync(world.db, 0o640);
    const [soft, hard] = ['soft.db', 'hard.db'].map((name) => path.join(world.root, name));
    fs.symlinkSync('data.db', soft);
    valueOf(await query('insert into t values (1)', soft));
    fs.linkSync(world.db, hard);
    valueOf(await query('insert into t values (2)', hard));
    assert.ok(fs.lstatSync(soft).isSymbolicLink());
    assert.equal(fs.statSync(world.db).mode & 0o777, 0o640);
    const facts = 'pragma journal_mode; pragma page_size; select sum(a) from t; pragma integrity_check';
    assert.equal(native(world.db, facts), 'wal\n1024\n3\nok');

    assert.deepEqual(
      valueOf(await query('pragma journal_mode; pragma journal_mode = DELETE')).map(({ rows }) => rows[0][0]),
      ['wal', 'delete'],
    );
    assert.equal(native(world.db, 'pragma journal_mode'), 'delete');
    fs.chmodSync(world.db, 0o444);
    assertFails(await query('delete from t'), { message: /permission is denied/ });
  });

  it('with hard links can be restored by any SQLite when a write is cut short', async () => {
    native(world.db, `create table t (a); ${THOUSAND} insert into t select hex(randomblob(50)) from n`);
    const [old, other] = [fs.readFileSync(world.db), path.join(world.root, 'other.db')];
    native(other, "create table t (a); insert into t values ('new')");
    const { rm } = fs.promises;
    // Stops just before the journal would go, which is the last moment that a crash can come.
    fs.promises.rm = (file, options) =>
      file.endsWith('-journal') ? Promise.reject(new Error('crash')) : rm(file, options);
    await assert
      .rejects(
        overwriteWithJournal(world.db, fs.readFileSync(other), fs.statSync(world.db), () => {}),
        /crash/,
      )
      .finally(() => (fs.promises.rm = rm));
    assert.deepEqual(valueOf(await query('select count(*) from t'))[0].rows, [[1000]]);
    assert.equal(native(world.db, 'select count(*) from t'), '1000');
    assert.deepEqual(fs.readFileSync(world.db), old);
  });

  it("are read again after another program's change, which is never overwritten", async () => {
    native(world.db, 'create table t (a)');
    const connection = await world.connect('data.db');
    await rowsOf(connection, 'create temp table kept as select 10 as a');
    native(world.db, 'insert into t values (1); pragma page_size = 512; vacuum');
    assert.deepEqual(await rowsOf(connection, 'insert into t select * from kept; select * from t'), [
      [1],
      [10],
    ]);
    assert.deepEqual(
      world.notices.map(({ kind }) => kind),
      ['reloaded'],
    );

    await rowsOf(connection, 'begin; insert into t values (100)');
    native(world.db, 'insert into t values (2)');
    assertFails(await connection.run('commit'), { code: 'DATABASE_BUSY' });
    assert.deepEqual(await rowsOf(connection, 'select sum(a) from t'), [[13]]);
    assert.equal(native(world.db, 'select sum(a) from t; pragma page_size'), '13\n512');
  });

  it('show the committed rows of a live WAL, and refuse to write until it is gone', async () => {
    const program = await holdOpen(
      world.db,
      'pragma journal_mode = wal; create table t (a); insert into t values (1); pragma cache_size = 1;' +
        `begin; ${THOUSAND} insert into t select zeroblob(999) from n`,
    );
    const connection = await world.connect('data.db');
    try {
      const before = [state(), state(`${world.db}-wal`)];
      assert.deepEqual(await rowsOf(connection, 'select * from t'), [[1]]);
      assertFails(await connection.run('insert into t values (2)'), {
        code: 'DATABASE_BUSY',
        message: /data\.db-wal/,
        hint: /sqlite3/,
      });
      assert.deepEqual(await rowsOf(connection, 'select * from t'), [[1]]);
      assert.deepEqual([state(), state(`${world.db}-wal`)], before);
    } finally {
      await program.crash();
    }
    native(world.db, 'vacuum');
    await rowsOf(connection, 'insert into t values (2)');
    assert.equal(
      native(world.db, 'select sum(a) from t; pragma journal_mode; pragma integrity_check'),
      '3\nwal\nok',
    );
  });

  it('hide the rows that a journal would roll back', async () => {
    native(world.db, `create table t (a, b); ${THOUSAND} insert into t select 1, zeroblob(999) from n`);
    await (await holdOpen(world.db, 'pragma cache_size = 1; begin; update t set a = 2')).crash();
    assert.deepEqual(valueOf(await query('select sum(a) from t'))[0].rows, [[1000]]);
    assertFails(await query('delete from t'), { code: 'DATABASE_BUSY', message: /data\.db-journal/ });
    native(world.db, 'vacuum');
    valueOf(await query('delete from t'));
  });

  it('let several writers take turns', async () => {
    native(world.db, 'create table t (n); insert into t values (0)');
    const writers = await Promise.all([1, 2, 3].map(() => world.connect('data.db')));
    await Promise.all(
      writers.map(async (connection) => {
        for (let turn = 0; turn < 5; turn++) await rowsOf(connection, 'update t set n = n + 1');
      }),
    );
    assert.equal(native(world.db, 'select n from t'), '15');
  });

  it('keep the tables of a module that is missing here', async () => {
    native(
      world.db,
      "create virtual table docs using fts5(body); insert into docs values ('green tea'); create table t (a)",
    );
    const connection = await world.connect('data.db');
    assertFails(await connection.run('insert into t values (1); select * from docs'), {
      message: /no such module: fts5/,
    });
    assert.match((await connection.schema()).find(({ name }) => name === 'docs').problem, /fts5/);
    assert.equal(
      native(world.db, "select * from t, docs where docs match 'tea'; pragma integrity_check"),
      '1|green tea\nok',
    );
  });

  it('are refused, and left as they are, where they are damaged, too large or no database', async () => {
    native(
      world.db,
      `create table small (a); create table t (a); ${THOUSAND} insert into t select zeroblob(99) from n`,
    );
    const whole = fs.readFileSync(world.db);
    const files = {
      'one byte': Buffer.from('x'),
      text: Buffer.from('a,b\n1,2\n'.repeat(99)),
      'cut short': whole.subarray(0, 9000),
      'a bad header': Buffer.from(whole).fill(0xff, 16, 200),
      'a bad page that the statement does not read': Buffer.from(whole).fill(0xff, 5 * 4096, 6 * 4096),
    };
    for (const [name, bytes] of Object.entries(files)) {
      world.write({ [name]: bytes });
      assertFails(await query('insert into small values (1)', name), { code: 'INVALID_DATA' });
      assert.deepEqual(fs.readFileSync(path.join(world.root, name)), bytes);
    }
    assertFails(await query('select 1', '.'), { code: 'INVALID_DATA' });
    fs.truncateSync(world.db, 2 ** 30 + 1);
    assertFails(await query('select 1'), { code: 'TOO_LARGE' });
  });
});
