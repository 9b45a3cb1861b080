import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import fc from 'fast-check';
import { describeWithNative, native, rowsOf, useSql } from './setup';

const SCHEMA = `drop table if exists t; drop table if exists log;
  create table t (id integer primary key, a, b text, c integer unique); create table log (a);
  create trigger logs after delete on t begin insert into log values (old.a); select 'end;'; end;`;

const text = fc
  .array(fc.constantFrom('a', 'B', ' ', ';', "'", '"', '--', '/*', '\n', 'é', '中', '😀', '7', 'end;'), {
    maxLength: 20,
  })
  .map((parts) => `'${parts.join('').replaceAll("'", "''")}'`);
const value = fc.oneof(
  fc.constant('null'),
  fc.integer({ min: -3, max: 9 }).map(String),
  fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }).map(String),
  // Eighths, which a double holds exactly.
  fc.integer({ min: -99, max: 99 }).map((count) => `${count}.125`),
  text,
  fc.uint8Array({ maxLength: 4 }).map((bytes) => `x'${Buffer.from(bytes).toString('hex')}'`),
);
const test = fc
  .tuple(fc.constantFrom('id', 'a', '"b"', '[c]'), fc.constantFrom('<', '>=', 'is', 'is not'), value)
  .map((parts) => parts.join(' '));
const statement = fc.oneof(
  {
    weight: 5,
    arbitrary: fc
      .tuple(fc.constantFrom('insert', 'insert or ignore', 'replace'), value, text, value)
      .map(([verb, ...values]) => `${verb} into t (a, b, c) values (${values})`),
  },
  fc.tuple(value, test).map(([next, where]) => `update t /* ; */ set a = ${next} where ${where}`),
  test.map((where) => `delete from t -- it's;\n where ${where}`),
  test.map((where) => `select a, b, c from t where ${where} order by a, id`),
  fc.constantFrom(
    'select typeof(a), count(*), max(c), min(b) from t group by 1 order by 1',
    'select t.id, log.a from t join log on t.a is not log.a order by 1, log.rowid',
    'create index if not exists i on t (a, b)',
    'drop index if exists i',
    'begin',
    'commit',
    'rollback',
    'savepoint s',
    'rollback to s',
    'vacuum',
  ),
);

/** A value as `.mode quote` prints it. */
function quoted(value) {
  if (value instanceof Uint8Array) return `x'${Buffer.from(value).toString('hex')}'`;
  return typeof value === 'string' ? `'${value.replaceAll("'", "''")}'` : String(value);
}

const comparable = (printed) =>
  printed
    .replace(/\bX'[0-9A-Fa-f]*'|\bNULL\b/g, (word) => word.toLowerCase())
    .replace(/\d+\.\d{4,}/g, Number);

describeWithNative('SQL here and in a native SQLite', () => {
  const world = useSql();

  it('gives the same rows, the same failures and the same file', async () => {
    const connection = await world.connect('data.db');
    const theirs = path.join(world.root, 'native.db');
    const dump = '.mode quote\npragma integrity_check; select * from t; select * from log';
    const property = fc.asyncProperty(
      fc.array(statement, { minLength: 10, maxLength: 30 }),
      async (statements) => {
        await rowsOf(connection, SCHEMA);
        let [printed, failures] = ['', 0];
        // A failure ends a cell here, and sqlite3 goes on with the next statement.
        for (let rest = statements; rest.length > 0;) {
          const { ok, results } = await connection.run(rest.join(';\n'));
          for (const { id, rowCount } of results) {
            for await (const page of rowCount > 0 ? connection.pages(id) : []) {
              for (const row of page) printed += `${row.map(quoted)}\n`;
            }
          }
          assert.equal(native(world.db, 'pragma integrity_check'), 'ok');
          if (!ok) failures++;
          rest = rest.slice(results.length + 1);
        }
        await connection.run('rollback');

        const input = `${SCHEMA}\n.mode quote\n${statements.join(';\n')};\n`;
        const { stdout, stderr } = spawnSync('sqlite3', [theirs], { input, encoding: 'utf8' });
        assert.equal(printed, comparable(stdout));
        assert.equal(failures, stderr.match(/near line \d+/g)?.length ?? 0);
        assert.equal(native(world.db, dump), native(theirs, dump));
      },
    );
    await fc.assert(property, { seed: 20_260_101, numRuns: 25 });
  }).timeout(120_000);

  it('gives the same file after enough work for V8 to optimise SQLite', async () => {
    const work = `drop table if exists big; create table big (n integer primary key, word, half);
      create index words on big (word, half);
      with recursive s(n) as (select 1 union all select n + 1 from s where n < 60000)
        insert into big select n, hex(n * 2654435761 % 9973) || 'é', n / 2.0 from s;
      delete from big where word like '%37%'; update big set word = upper(word) || n where n % 3 = 0;`;
    const summary = `pragma integrity_check;
      select substr(word, 1, 4), count(*), sum(n), max(half), min(word) from big group by 1 order by 1`;
    const connection = await world.connect('data.db');
    const expected = native(path.join(world.root, 'native.db'), work + summary);
    for (let round = 0; round < 4; round++) {
      await rowsOf(connection, work);
      assert.equal(native(world.db, summary), expected);
    }
  }).timeout(120_000);
});
