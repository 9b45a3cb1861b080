import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { MIB } from '../../src/base/limits';
import { DatabaseFile } from '../../src/sql/files/database-file';
import { commandLine } from '../support/cli';
import { useOtherPrograms } from './other-program';
import { assertFails, describeWithNative, HAS_LOCKS, native, rowsOf, udf, useSql, valueOf } from './setup';

const ROWS = 12_000;
const upTo = (count) => `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})`;
const VERSIONS = 'select version, count(*) from t group by 1';

describeWithNative('a database of many pieces', () => {
  const world = useSql();
  const connect = useOtherPrograms();
  const { piece } = DatabaseFile.prototype;
  let fetched, beforePiece;
  beforeEach(() => {
    [fetched, beforePiece] = [[], undefined];
    DatabaseFile.prototype.piece = async function (index) {
      await beforePiece?.(index);
      fetched.push(index);
      return piece.call(this, index);
    };
  });
  afterEach(() => void (DatabaseFile.prototype.piece = piece));

  /** As a file that was last written long ago. */
  const age = () => fs.utimesSync(world.db, 1e9, 1e9);
  function create(mode = 'delete') {
    native(
      world.db,
      `pragma journal_mode = ${mode}; create table t (id integer primary key, version, filler);
      ${upTo(ROWS)} insert into t select i, 0, hex(randomblob(450)) from n`,
    );
    age();
  }
  /** Runs once, just before that piece is read. */
  function changeAt(at, change) {
    beforePiece = (index) => {
      if (index !== at) return;
      beforePiece = undefined;
      return change();
    };
  }

  it('is read only as far as a query needs, and whole for a write', async () => {
    create();
    const connection = await world.connect('data.db');
    assert.equal((await connection.schema()).length, 1);
    assert.deepEqual(await rowsOf(connection, 'select version from t where id = 7000'), [[0]]);
    assert.ok(fetched.length <= 3 && fs.statSync(world.db).size > 11 * MIB, `${fetched}`);
    await rowsOf(connection, 'update t set version = 1 where id > 1');
    assert.equal(native(world.db, `${VERSIONS}; pragma integrity_check`), `0|1\n1|${ROWS - 1}\nok`);
    assert.deepEqual(world.notices, []);
  });

  for (const mode of ['delete', 'wal', 'memory', 'truncate']) {
    it(`shows one version where a program with journal_mode = ${mode} commits during a query`, async () => {
      create(mode);
      const connection = await world.connect('data.db');
      changeAt(5, () => native(world.db, `pragma journal_mode = ${mode}; update t set version = 1`));
      assert.deepEqual(await rowsOf(connection, VERSIONS), [[1, ROWS]]);
    });
  }

  it('shows none of a transaction that begins to spill during a query', async () => {
    create('wal');
    const [connection, program] = [await world.connect('data.db'), await connect(world.db)];
    changeAt(5, () => program.run('pragma cache_size = 1; begin; update t set version = 1'));
    assert.deepEqual(await rowsOf(connection, VERSIONS), [[0, ROWS]]);
  });

  (HAS_LOCKS ? it : it.skip)('shows none of a paused transaction whose journal is in memory', async () => {
    create();
    const program = await connect(world.db);
    await program.run('pragma journal_mode = memory; pragma cache_size = 1; begin; update t set version = 1');
    age();
    assertFails(await world.workspace.query(VERSIONS, { db: 'data.db' }), { code: 'DATABASE_BUSY' });
  });

  it('is opened again where it changes as it is first opened, or between queries', async () => {
    create();
    const connection = await world.connect('data.db');
    changeAt(0, () => native(world.db, 'update t set version = 1'));
    assert.deepEqual(await rowsOf(connection, VERSIONS), [[1, ROWS]]);
    for (const version of [2, 3]) {
      native(world.db, `update t set version = ${version}`);
      age();
      assert.deepEqual(await rowsOf(connection, 'select version from t where id = 1'), [[version]]);
    }
    assert.deepEqual(await rowsOf(connection, VERSIONS), [[3, ROWS]]);
  });

  it('is fetched at most twice by queries that read it all', async () => {
    native(world.db, `create table t (a); ${upTo(10_000)} insert into t select zeroblob(4000) from n`);
    age();
    const connection = await world.connect('data.db');
    await rowsOf(connection, 'pragma cache_size = 10');
    native(world.db, 'insert into t values (1)');
    age();
    const counts = [];
    for (let pass = 0; pass < 5; pass++) {
      fetched = [];
      assert.deepEqual(await rowsOf(connection, 'select count(*) from t'), [[10_001]]);
      counts.push(fetched.length);
    }
    assert.ok(counts[0] > 32 && counts[1] > 0 && counts[1] <= counts[0] && counts[4] === 0, `${counts}`);
  });

  it('takes an edit of rows that were read on demand', async () => {
    create();
    const connection = await world.connect('data.db');
    const [{ id: result }] = (await connection.run('select id, version from t where id = 9000')).results;
    valueOf(await connection.edit({ result, op: 'update', position: 0, column: 1, text: '5' }));
    assert.equal(native(world.db, 'select id from t where version <> 0'), '9000');
    valueOf(await connection.undo());
    assert.equal(native(world.db, `${VERSIONS}; pragma integrity_check`), `0|${ROWS}\nok`);
  });

  it('shrinks and grows, and a failed statement or an open transaction saves nothing', async () => {
    create();
    const connection = await world.connect('data.db');
    await rowsOf(connection, 'pragma cache_size = 10; delete from t where id > 100; vacuum');
    assert.ok(fs.statSync(world.db).size < MIB);
    const grow = `${upTo(5000)} insert into t select 5100 - i + 1, 1, zeroblob(900) from n`;
    assertFails(await connection.run(grow.replace('5000', '5001')), { message: /UNIQUE/ });
    await rowsOf(connection, `${grow}; begin; update t set version = 2`);
    assert.equal(native(world.db, `${VERSIONS}; pragma integrity_check`), '0|100\n1|5000\nok');
  });

  it("forgets a table that was not saved, though the other program's has the same schema cookie", async () => {
    native(world.db, 'create table t (a)');
    const connection = await world.connect('data.db');
    await rowsOf(connection, 'begin; create table ours (a)');
    native(world.db, 'create table theirs (b); insert into theirs values (1)');
    assertFails(await connection.run('commit'), { code: 'DATABASE_BUSY' });
    assert.deepEqual(await rowsOf(connection, 'select b from theirs'), [[1]]);
    assertFails(await connection.run('select * from ours'), { message: /no such table/ });
  });

  describe('streamed', () => {
    async function streamed(sql, onPage, options) {
      const connection = (await world.workspace.sql()).connect({ db: 'data.db', brief: true });
      const rows = [];
      const onRows = async (page) => (rows.push(...page.rows), onPage?.());
      const outcome = await connection.run(sql, { onRows, ...options });
      return { outcome, rows };
    }

    it('gives rows of one version, whenever the file changes', async () => {
      create();
      const bump = () => native(world.db, 'update t set version = version + 1');
      for (const version of [0, 2]) {
        if (version > 0) changeAt(1, bump);
        let pages = 0;
        const { outcome, rows } = await streamed('select * from t', () => pages++ === 0 && bump());
        valueOf(outcome);
        assert.ok(rows.length > ROWS / 2 && rows.every((row, at) => row[0] === at + 1 && row[1] === version));
        age();
      }
    });

    it('counts the time of the statement, and not that of the reader', async () => {
      const wide = (count) => `${upTo(count)} select printf('%3000000d', i) from n`;
      let pages = 0;
      valueOf((await streamed(wide(2), () => pages++ || delay(2500), { timeoutMs: 2000 })).outcome);
      const endless = await streamed(`${wide(1e12)} where i = 1`, undefined, { timeoutMs: 2000 });
      assertFails(endless.outcome, { code: 'TIMEOUT' });
      assert.equal(endless.rows.length, 1);
    });

    it('prints each row once and in order, with a UDF that only a late row calls', async () => {
      world.write({ 'late.js': udf('late', "export const main = () => 'late';") });
      const sql = `select 'first' as a; select 1 as none where 0;
        create view v as ${upTo(300_000)} select i, iif(i = 299999, late(), 'row') as text from n;
        select * from v; select 'last' as z`;
      const cli = commandLine(world.root, { home: world.home });
      const { code, stdout } = await cli.run(['sql', sql, '--format', 'csv']);
      const lines = Array.from(
        { length: 300_000 },
        (_, at) => `${at + 1},${at === 299_998 ? 'late' : 'row'}\n`,
      );
      assert.equal(code, 0);
      assert.ok(stdout === `a\nfirst\n\nnone\n\ni,text\n${lines.join('')}\nz\nlast\n`, stdout.slice(0, 99));
    });
  });
});
