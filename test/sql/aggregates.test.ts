import assert from 'node:assert/strict';
import { assertFails, rowsOf, script, udf, useSql, valueOf } from './setup';

const aggregate = (name, code) => script('udf', { name, aggregate: true }, code);
const JOINED = aggregate(
  'joined',
  `export function main() {
    const all = [];
    return { step: (...values) => all.push(values.join(':')), result: () => all.join() };
  }`,
);
const ROWS = "create table t (g, n); insert into t values ('a', 1), ('b', 2), ('a', 3), ('b', 4), ('c', 5);";

describe('aggregates', function () {
  this.timeout(60_000);
  const world = useSql();

  it('keep a state for each group and each call, and answer for no rows', async () => {
    world.write({ 'joined.js': JOINED });
    const connection = await world.connect();
    const sql = `${ROWS} select g, joined(n), joined(g, n), joined(n, n, n) filter (where n > 3) from t group by g`;
    assert.deepEqual(await rowsOf(connection, sql), [
      ['a', '1,3', 'a:1,a:3', ''],
      ['b', '2,4', 'b:2,b:4', '4:4:4'],
      ['c', '5', 'c:5', '5:5:5'],
    ]);
    assert.deepEqual(await rowsOf(await world.connect(), 'select joined(1) where 0'), [['']]);
    const { results } = await connection.run('select joined(n) from t');
    assert.deepEqual(results[0].source, { reason: 'summary' });
  });

  it('may become a scalar function, and run by hand', async () => {
    world.write({ 'joined.js': JOINED });
    assert.equal(valueOf(await world.workspace.run('joined', [1, [2, 3]])), '1,2:3');
    const connection = await world.connect();
    assert.equal((await rowsOf(connection, `${ROWS} select joined(n) from t`)).length, 1);
    world.write({ 'joined.js': udf('joined', 'export const main = (n) => n;') });
    assert.equal((await rowsOf(connection, 'select joined(n) from t')).length, 5);
  });

  it('fail with their line, and lose no committed row', async () => {
    world.write({
      'joined.js': JOINED,
      'a.js': aggregate(
        'in_step',
        "export const main = () => ({ result() {},\nstep() { throw new Error('no'); } });",
      ),
      'b.js': aggregate(
        'in_result',
        "export const main = () => ({ step() {},\n\nresult() { throw new Error('no'); } });",
      ),
      'c.js': aggregate('shapeless', 'export const main = () => 1;'),
      'd.js': aggregate('endless', 'export const main = () => ({ result() {}, step() { for (;;); } });'),
    });
    const connection = await world.connect(world.db);
    await rowsOf(connection, ROWS);
    for (const [name, message, line] of [
      ['in_step', /^in_step\(\): no$/, 3],
      ['in_result', /^in_result\(\): no$/, 4],
      ['shapeless', /step and result/, 1],
      ['endless', /within 2 s\. It was running .*endless/, 1],
    ]) {
      const { error } = await connection.run(`select joined(n), ${name}(n) from t group by g`, {
        timeoutMs: 2000,
      });
      assert.match(error.message, message);
      assert.equal(error.location.line, line);
    }
    assertFails(await connection.run("select joined(n), json('{') from t"), { message: /malformed JSON/ });
    assert.deepEqual(await rowsOf(connection, 'select joined(n) from t'), [['1,2,3,4,5']]);
  });
});
