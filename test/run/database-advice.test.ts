import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describeWithNative, native } from '../sql/setup';
import { assertFails, tool, useWorkspace, valueOf } from './setup';

const READER = tool(
  "return require('child_process').execFileSync('sqlite3', [params.file, 'select a from t'], { encoding: 'utf8', stdio: 'pipe' });",
);

describeWithNative('a read grant on a WAL database', () => {
  const world = useWorkspace();

  it('says which grant would open it', async function () {
    const folder = path.join(world.root, 'data');
    const file = path.join(folder, 'app.db');
    fs.mkdirSync(folder);
    native(file, 'pragma journal_mode = wal; create table t as select 7 as a');
    for (const granted of [file, world.root]) {
      const outcome = await world.run(READER, { file }, { allow: { read: [granted], run: true } });
      // At a lower level nothing confines a program.
      if (outcome.sandbox !== 'os') this.skip();
      assertFails(outcome, { hint: /WAL mode.*app\.db: toolcrib grant / });
      assert.equal(/--allow-write (\S+)/.exec(outcome.error.hint)[1], folder);
    }
    assert.equal(valueOf(await world.again({ file }, { allow: { write: [folder], run: true } })), '7\n');
  });
});
