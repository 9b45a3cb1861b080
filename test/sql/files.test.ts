import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { overwriteWithJournal } from '../../src/sql/files/overwrite';
import { UnlockedFile } from '../../src/sql/files/unlocked-file';
import { useOtherPrograms } from './other-program';
import { assertFails, describeWithNative, HAS_LOCKS, native, rowsOf, useSql, valueOf } from './setup';

const THOUSAND = 'with recursive n(i) as (select 1 union all select i + 1 from n where i < 1000)';

describeWithNative('database files', () => {
  const world = useSql();
  const connect = useOtherPrograms();
  const holdOpen = async (file, sql) => {
    const program = await connect(file);
    await program.run(sql);
    return program;
  };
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
        overwriteWithJournal(world.db, [fs.readFileSync(other)], fs.statSync(world.db), () => {}),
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

  it('show the committed rows of a live WAL, and refuse to write during its transaction', async () => {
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
        message: HAS_LOCKS ? /data\.db locked/ : /data\.db open/,
      });
      assert.deepEqual(await rowsOf(connection, 'select * from t'), [[1]]);
      assert.deepEqual([state(), state(`${world.db}-wal`)], before);
    } finally {
      await program.crash();
    }
    if (!HAS_LOCKS) {
      assertFails(await query('delete from t'), { message: /data\.db-wal/, hint: /sqlite3/ });
      native(world.db, 'vacuum');
    }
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
    if (!HAS_LOCKS) {
      assertFails(await query('delete from t'), { code: 'DATABASE_BUSY', message: /data\.db-journal/ });
      native(world.db, 'vacuum');
    }
    valueOf(await query('delete from t'));
  });

  it('are saved beside the empty files that a closed database leaves', async () => {
    for (const mode of ['truncate', 'persist', 'wal']) {
      const file = path.join(world.root, `${mode}.db`);
      native(
        file,
        `.filectrl persist_wal 1\npragma journal_size_limit = ${mode === 'wal' ? 0 : -1};
        pragma journal_mode = ${mode}; create table t (a); insert into t values (1)`,
      );
      for (const suffix of mode === 'wal' ? ['-wal', '-shm'] : ['-journal'])
        assert.ok(fs.existsSync(file + suffix));
      valueOf(await query('insert into t values (2)', file));
      assert.equal(native(file, 'select sum(a) from t; pragma integrity_check'), '3\nok');
    }
  });

  it('are saved with no table, and with another page size', async () => {
    for (const vacuum of ['none', 'full']) {
      const file = path.join(world.root, `${vacuum}.db`);
      native(file, `pragma auto_vacuum = ${vacuum}; pragma journal_mode = wal; create table t (a)`);
      valueOf(await query('drop table t; pragma page_size = 1024; vacuum; pragma user_version = 3', file));
      const facts = 'pragma integrity_check; pragma user_version; pragma page_size; pragma journal_mode';
      assert.equal(
        native(file, `${facts}; create table u (a); pragma integrity_check`),
        'ok\n3\n1024\nwal\nok',
      );
    }
  });

  it('are saved where their program has grown them ahead of their pages', async () => {
    native(world.db, 'create table t (a)');
    fs.truncateSync(world.db, 100_000);
    const connection = await world.connect('data.db');
    for (const value of [1, 2]) await rowsOf(connection, `insert into t values (${value})`);
    assert.deepEqual(world.notices, []);
    assert.equal(native(world.db, 'select sum(a) from t; pragma integrity_check'), '3\nok');
  });

  it('keep their owner, whoever saves them', async function () {
    if (process.geteuid?.() !== 0) this.skip();
    native(world.db, 'create table t (a)');
    fs.chownSync(world.db, 1234, 1235);
    const owner = () => [fs.statSync(world.db).uid, fs.statSync(world.db).gid];
    valueOf(await query('insert into t values (1)'));
    assert.deepEqual(owner(), [1234, 1235]);

    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'crib-shared-'));
    const [next, shared] = [fs.readFileSync(world.db), path.join(folder, 'shared.db')];
    native(shared, 'create table t (a)');
    fs.chownSync(shared, 1234, 1235);
    for (const place of [folder, shared]) fs.chmodSync(place, 0o777);
    const file = new UnlockedFile(shared);
    await file.read();
    process.seteuid(4321);
    try {
      await file.write([next]).finally(() => process.seteuid(0));
      assert.deepEqual([fs.statSync(shared).uid, native(shared, 'select a from t')], [1234, '1']);
    } finally {
      fs.rmSync(folder, { recursive: true });
    }
  });

  it('are checked again when Windows makes the rename wait', async () => {
    native(world.db, 'create table t (a)');
    const file = new UnlockedFile(world.db);
    const bytes = (await file.read()).get('');
    const [{ renameSync }, { platform }] = [fs, process];
    const setPlatform = (value) => Object.defineProperty(process, 'platform', { value });
    fs.renameSync = () => {
      fs.renameSync = renameSync;
      native(world.db, 'insert into t values (1)');
      setPlatform('win32');
      setImmediate(() => setPlatform(platform));
      throw Object.assign(new Error('in use'), { code: 'EPERM' });
    };
    await assert
      .rejects(file.write([bytes]), { code: 'DATABASE_BUSY' })
      .finally(() => (fs.renameSync = renameSync));
    assert.equal(native(world.db, 'select a from t'), '1');
  });

  it('never delete the file that a journal names', async () => {
    native(world.db, `create table t (a, b); ${THOUSAND} insert into t select 1, zeroblob(999) from n`);
    await (await holdOpen(world.db, 'pragma cache_size = 1; begin; update t set a = 2')).crash();
    world.write({ 'notes.txt': 'mine' });
    const name = Buffer.from(path.join(world.root, 'notes.txt'));
    const trailer = Buffer.from('0000000000000000d9d505f920a163d7', 'hex');
    trailer.writeUInt32BE(name.length);
    trailer.writeUInt32BE(
      name.reduce((sum, byte) => sum + byte, 0),
      4,
    );
    fs.appendFileSync(`${world.db}-journal`, Buffer.concat([Buffer.alloc(4), name, trailer]));
    assertFails(await query('delete from t'), { code: 'DATABASE_BUSY' });
    assert.ok(fs.existsSync(name));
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
