import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { nativeSqlite } from '../../src/sql/files/native-sqlite';
import { SharedFile } from '../../src/sql/files/shared-file';
import { summaryOf } from '../../src/sql/files/content';
import { writeDraft } from '../../src/sql/files/draft';
import { commandLine } from '../support/cli';
import { useOtherPrograms } from './other-program';
import {
  action,
  assertFails,
  describeWithNative,
  HAS_LOCKS,
  native,
  rowsOf,
  udf,
  useSql,
  valueOf,
} from './setup';

const MODES = ['delete', 'wal', 'memory', 'truncate'];
const ALL = 'select group_concat(a) from (select a from t order by rowid)';
const COMMITS_PER_SIDE = 40;

describeWithNative('a database file that another program has open', () => {
  const world = useSql();
  const connect = useOtherPrograms();
  const itWithLocks = HAS_LOCKS ? it : it.skip;
  const create = (mode) =>
    native(world.db, `pragma journal_mode = ${mode}; create table t (a); insert into t values ('first')`);

  for (const mode of MODES) {
    for (const state of ['connected', 'has read', 'in a read transaction', 'in a write transaction']) {
      it(`loses nothing with journal_mode = ${mode} and the program ${state}`, async () => {
        create(mode);
        const program = await connect(world.db);
        const setMode = async () => assert.equal(await program.run(`pragma journal_mode = ${mode}`), mode);
        const expected = ['first'];
        if (state !== 'connected') {
          await setMode();
          assert.equal(await program.run(`${state.includes('transaction') ? 'begin;' : ''} ${ALL}`), 'first');
        }
        const isWriting = state.includes('write');
        if (isWriting) await program.run("insert into t values ('pending')");

        const connection = await world.connect('data.db');
        assert.deepEqual(await rowsOf(connection, ALL), [['first']]);
        const outcome = await connection.run("insert into t values ('ours')");
        const isFree = !state.includes('transaction') || (mode === 'wal' && !isWriting);
        if (HAS_LOCKS && isFree) {
          valueOf(outcome);
          expected.push('ours');
        } else assertFails(outcome, { code: 'DATABASE_BUSY' });

        if (state === 'connected') await setMode();
        if (state.includes('transaction')) assert.equal(await program.run('commit'), '');
        expected.push(...(isWriting ? ['pending'] : []), 'theirs');
        assert.equal(await program.run(`insert into t values ('theirs'); ${ALL}`), expected.join());
        assert.deepEqual(await rowsOf(connection, ALL), [[expected.join()]]);

        await program.close();
        await rowsOf(connection, "insert into t values ('last')");
        assert.equal(
          native(world.db, `${ALL}; pragma integrity_check; pragma journal_mode`),
          `${expected},last\nok\n${mode === 'wal' ? 'wal' : 'delete'}`,
        );
      });
    }

    itWithLocks(`loses nothing with journal_mode = ${mode} while both sides write`, async () => {
      create(mode);
      const program = await connect(world.db);
      await program.run(`pragma journal_mode = ${mode}`);
      const connections = await Promise.all([1, 2].map(() => world.connect('data.db')));
      const acknowledged = ['first'];
      let isDone = false;
      async function theirs() {
        for (let n = 0; !isDone || n < COMMITS_PER_SIDE; n++) {
          // Every other commit is that of a program which connects for one request.
          const writer = n % 2 ? program : await connect(world.db);
          const sql = `pragma journal_mode = ${mode}; insert into t values ('theirs ${n}')`;
          assert.equal(await writer.run(sql), mode);
          acknowledged.push(`theirs ${n}`);
          if (writer !== program) await writer.close();
          await delay((n * 7) % 30);
        }
      }
      async function ours(connection, side) {
        for (let n = 0; n < COMMITS_PER_SIDE / 2 && !isDone; n++) {
          valueOf(await connection.run(`insert into t values ('ours ${side} ${n}')`));
          acknowledged.push(`ours ${side} ${n}`);
        }
      }
      await Promise.all(
        [theirs(), Promise.all(connections.map(ours))].map((side) => side.finally(() => (isDone = true))),
      );
      assert.deepEqual((await program.run(ALL)).split(',').sort(), acknowledged.sort());
      assert.equal(native(world.db, 'pragma integrity_check'), 'ok');
    }).timeout(120_000);

    itWithLocks(`keeps a commit made just before the write lock, with journal_mode = ${mode}`, async () => {
      create(mode);
      const onePage = path.join(world.root, 'empty.db');
      native(onePage, 'pragma user_version = 1');
      const shared = new SharedFile(nativeSqlite(), world.db);
      try {
        await shared.snapshot(summaryOf);
        native(world.db, `pragma journal_mode = ${mode}; update t set a = 'later'`);
        const next = await writeDraft(world.root, [fs.readFileSync(onePage)]);
        await assert.rejects(shared.replace(next, new Error('conflict')), /conflict/);
      } finally {
        shared.close();
      }
      assert.equal(native(world.db, `${ALL}; pragma integrity_check`), 'later\nok');
    });
  }

  /** Runs a cell, with another program's attempt to commit at each call of `meanwhile()`. */
  async function runInterrupted(connection, sql) {
    const attempts = [];
    const onLog = () => attempts.push(tryToCommit());
    return { ...(await connection.run(sql, { onLog })), attempts };
  }
  const tryToCommit = () => spawnSync('sqlite3', [world.db, "insert into t values ('theirs')"]).status === 0;
  const MEANWHILE = udf('meanwhile', "export const main = () => (console.log('now'), 'ours');");

  for (const mode of ['delete', 'wal']) {
    itWithLocks(`runs a cell again under the write lock, with journal_mode = ${mode}`, async () => {
      create(mode);
      world.write({ 'meanwhile.js': MEANWHILE });
      const connection = await world.connect('data.db');
      await rowsOf(connection, "create temp table x as select '!' as mark");
      const sql = 'insert into t select meanwhile() || (select count(*) from t) || mark from x';
      const { ok, attempts, results } = await runInterrupted(connection, sql);
      assert.deepEqual([ok, attempts, results.length, tryToCommit()], [true, [true, false], 1, true]);
      assert.equal(native(world.db, ALL), 'first,theirs,ours2!,theirs');
    });

    itWithLocks(`holds the write lock during an action, with journal_mode = ${mode}`, async () => {
      create(mode);
      const body = "eidos.space.notify('now'); await table.rows.update(ctx.rowId, { a: 'ours' });";
      world.write({ 'mark.js': action('mark', body), 'fail.js': action('fail', 'throw new Error()') });
      const connection = await world.connect('data.db');
      const [rows, attempts] = [{ table: 't', rowIds: ['1'] }, []];
      assert.equal((await connection.runAction('fail', rows)).ok, false);
      assert.ok(tryToCommit());
      valueOf(await connection.runAction('mark', rows, { onNotify: () => attempts.push(tryToCommit()) }));
      assert.deepEqual([attempts, native(world.db, ALL)], [[false], 'ours,theirs']);
    });
  }

  it('runs no cell again whose first run has left a trace', async () => {
    create('wal');
    world.write({ 'meanwhile.js': MEANWHILE });
    const connection = await world.connect('data.db');
    const insert = 'insert into t values (meanwhile())';
    for (const [before, sql] of [
      ['create temp table x (a)', `insert into "X" values (1); ${insert}`],
      ['select 1', `${insert}; update or ignore temp.x set a = a + 1`],
      ['select 1', `${insert}; drop table x`],
      ['select 1', `${insert}; pragma foreign_keys = on`],
      ['select 1', 'insert into t values (meanwhile() || last_insert_rowid())'],
      ["begin; insert into t values ('earlier')", `${insert}; commit`],
      ["attach ':memory:' as other", `${insert}; create table other.y (a)`],
      [
        'detach other; create temp table z (a); create temp trigger g after insert on t begin insert into z values (1); end',
        insert,
      ],
    ]) {
      await rowsOf(connection, before);
      const { attempts, error } = await runInterrupted(connection, sql);
      assert.deepEqual([attempts, error?.code], [[true], 'DATABASE_BUSY'], sql);
    }
    assert.equal(native(world.db, 'select distinct a from t'), 'first\ntheirs');
  });

  itWithLocks('shows the program a new table, and takes a checkpoint for no change', async () => {
    create('wal');
    const program = await connect(world.db);
    await program.run("insert into t values ('theirs')");
    const connection = await world.connect('data.db');
    await rowsOf(connection, 'begin; create table u as select 7');
    await program.run('pragma wal_checkpoint(truncate)');
    await rowsOf(connection, 'commit');
    assert.equal(await program.run('select * from u'), '7');
    await program.close();
    await rowsOf(connection, 'select 1');
    assert.deepEqual([world.notices, fs.readdirSync(world.root)], [[], ['data.db']]);
  });

  it('is read while the program keeps it locked', async () => {
    create('wal');
    const program = await connect(world.db);
    await program.run("pragma locking_mode = exclusive; insert into t values ('theirs')");
    const connection = await world.connect('data.db');
    assert.deepEqual(await rowsOf(connection, ALL), [['first,theirs']]);
    assertFails(await connection.run('delete from t'), { code: 'DATABASE_BUSY' });
  });

  itWithLocks("leaves the locks of the library's caller in place", async () => {
    create('delete');
    const own = new (nativeSqlite().DatabaseSync)(world.db);
    try {
      own.exec('begin immediate');
      valueOf(await world.workspace.query(ALL, { db: 'data.db' }));
      const program = await connect(world.db);
      assert.match(await program.run('pragma busy_timeout = 0; delete from t'), /database is locked/);
    } finally {
      own.close();
    }
  });

  it('is saved by the command line with no warning from Node', async () => {
    create('wal');
    const cli = commandLine(world.root, { home: world.home });
    const { code, stderr } = await cli.run(['sql', 'delete from t', '--db', world.db]);
    assert.equal(code, 0);
    assert.doesNotMatch(stderr, /warning/i);
  });
});
