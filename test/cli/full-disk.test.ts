import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { shippedFile } from '../../src/shipped';
import { tool } from '../run/setup';
import { makeFolder } from '../support/folders';

/** Runs `before`, fills the disk that holds $FULL, and runs `commands` there. Gives all that was printed. */
function onFullDisk(before, commands) {
  const [FULL, FREE] = [makeFolder(), makeFolder({ 'a.tool.js': tool('return 1;') })];
  const script = `exec 2>&1; toolcrib() { "$NODE" "$CLI" "$@"; }; cd "$FULL"; ${before}
    cat /dev/zero > filler 2>/dev/null; ${commands}`;
  const mount = ['--dev-bind', '/', '/', '--size', '262144', '--tmpfs', FULL];
  const own = { FULL, FREE, NODE: process.execPath, CLI: shippedFile('cli.js'), TOOLCRIB_HOME: makeFolder() };
  const env = { ...process.env, ...own };
  return spawnSync('bwrap', [...mount, 'sh', '-c', script], { env, encoding: 'utf8' }).stdout;
}

describe('a full disk', () => {
  before(function () {
    const works = spawnSync('bwrap', ['--dev-bind', '/', '/', 'true']).status === 0;
    if (!works && !(process.env.CI && process.platform === 'linux')) this.skip();
  });

  it('is named by `new`, which leaves nothing behind', () => {
    const output = onFullDisk('mkdir scripts', 'toolcrib new tool a; toolcrib new udf b; find . | sort');
    assert.match(
      output,
      /a\.tool\.js cannot be written: the disk is full[^]*b\.ts cannot be written: the disk is full/,
    );
    assert.match(output, /\n\.\n\.\/filler\n\.\/scripts\n$/);
  });

  it('is named for a case file, which stays as it was, and for a report', () => {
    const cases = '{"version":1,"cases":[{"name":"one"}]}';
    const output = onFullDisk(
      `cp "$FREE/a.tool.js" .; echo '${cases}' > a.cases.json`,
      'toolcrib test --update --junit out/report.xml; cat a.cases.json',
    );
    assert.match(output, /JUnit report: the disk is full/);
    assert.match(output, /a\.cases\.json: the disk is full/);
    assert.ok(output.endsWith(`${cases}\n`), output);
  });

  it('lets a WAL database be read, is named for a change, and gets no new file', () => {
    const output = onFullDisk(
      `toolcrib sql "pragma journal_mode = wal; create table t as select 'kept' as a" --db w.db > /dev/null`,
      `toolcrib sql 'select * from t' --db w.db --format csv; toolcrib sql 'delete from t' --db w.db
      toolcrib sql 'create table q (x)' --db new.db; find . | sort`,
    );
    assert.match(output, /kept[^]*w\.db: the disk is full[^]*new\.db: the disk is full/);
    assert.match(output, /\n\.\n\.\/filler\n\.\/w\.db\n$/);
  });

  it('is named for standard output', () => {
    assert.match(onFullDisk('', 'toolcrib list --json > out'), /output: the disk is full/);
  });

  it('is named for the home', () => {
    const output = onFullDisk('', 'cd "$FREE"; TOOLCRIB_HOME="$FULL/home" toolcrib grant a --allow-run');
    assert.match(output, /grants\.json: the disk is full/);
  });
});
