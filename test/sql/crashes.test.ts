import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { eventually } from '../editor/support/until';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { assertFails, describeWithNative, native, rowsOf, udf, useSql } from './setup';

const ROWS = 4000;
const MOMENTS = 7;
const FILL = `create table t (version, filler);
  with recursive n(i) as (select 1 union all select i + 1 from n where i < ${ROWS})
  insert into t select 0, randomblob(1000) from n`;
const WRITE =
  'select started(); update t set version = version + 1 where rowid % 2; update t set version = version + 1 where not rowid % 2';

/** The host, and the process that saves for it. */
function killGroup({ pid }) {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

describeWithNative('a write that is killed', () => {
  const world = useSql();
  beforeEach(() => {
    native(world.db, FILL);
    world.write({ 'started.js': udf('started', "export const main = () => console.log('started');") });
  });

  /** The one version that all rows have, by a native SQLite. */
  function versionOnDisk() {
    const [health, rows] = native(
      world.db,
      'pragma integrity_check; select version, count(*) from t group by 1',
    ).split('\n');
    const [version, count] = rows.split('|').map(Number);
    assert.deepEqual([health, count], ['ok', ROWS]);
    return version;
  }

  for (const linked of [false, true]) {
    it(`with its host leaves the old file or the new one${linked ? ', behind a hard link too' : ''}`, async () => {
      if (linked) fs.linkSync(world.db, path.join(world.root, 'link.db'));
      const TMPDIR = makeFolder();
      const cli = commandLine(world.root, { home: world.home, env: { TMPDIR } });
      let [version, killed] = [0, 0];
      // Each run is killed at a later event of the folder: the lock, the draft, its writes, the rename.
      for (let moment = 0; moment < MOMENTS; moment++) {
        const { child, ended } = cli.start(['sql', WRITE, '--db', world.db], { detached: true });
        let events = 0;
        const watcher = fs.watch(world.root, (_event, name) => {
          if (!name.includes('lock') && events++ === moment * 2) killGroup(child);
        });
        if ((await ended).code === null) killed++;
        watcher.close();
        const now = versionOnDisk();
        assert.ok(now === version || now === version + 1);
        version = now;
      }
      assert.ok(killed > 0);
      assert.equal((await cli.run(['sql', WRITE, '--db', world.db])).code, 0);
      assert.equal(versionOnDisk(), version + 1);
      assert.deepEqual(
        fs.readdirSync(world.root).filter((name) => /draft|journal/.test(name)),
        [],
      );
      // A killed process counts as running until it has been reaped.
      await eventually(async () => {
        await cli.run(['sql', 'select 1']);
        assert.deepEqual(fs.readdirSync(TMPDIR), []);
      });
    }).timeout(120_000);
  }

  it('between two cells of a transaction does not let the rest be saved alone', async () => {
    const connection = await world.connect('data.db');
    await rowsOf(connection, 'begin; update t set version = 1 where rowid % 2');
    await connection.database.guest.dispose();
    const rest = await connection.run('update t set version = 1 where not rowid % 2');
    assertFails(rest, { code: 'CRASHED', message: /rolled back the open transaction/ });
    assert.equal(versionOnDisk(), 0);
    await rowsOf(connection, 'update t set version = 1');
    assert.equal(versionOnDisk(), 1);
  });

  it('with its guest has happened exactly if the cell says so', async () => {
    const connection = await world.connect('data.db');
    let startedAt;
    await rowsOf(connection, WRITE, { onLog: () => (startedAt = performance.now()) });
    const span = performance.now() - startedAt;
    let [version, killed] = [1, 0];
    for (let moment = 0; moment < MOMENTS; moment++) {
      let killing;
      const kill = async () => {
        await delay((span * moment) / MOMENTS);
        const [guest] = (await world.workspace.engine()).launcher.running;
        process.kill(guest.pid, 'SIGKILL');
        await guest.ended;
      };
      const outcome = await connection.run(WRITE, { onLog: () => (killing ??= kill()) });
      await killing;
      if (outcome.ok) version++;
      else killed++;
      assert.equal(versionOnDisk(), version);
    }
    assert.ok(killed > 0);
    assert.deepEqual(await rowsOf(connection, 'select distinct version from t'), [[version]]);
  }).timeout(120_000);
});
