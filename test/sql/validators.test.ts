import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { makeFolder } from '../support/folders';
import { action, assertFails, rowsOf, script, useSql, valueOf } from './setup';

const validator = (code, more) => script('validator', { name: 'rule', table: 'people', ...more }, code);
const ADULT = "export const main = (row) => row.age >= 18 || 'Too young.';";
const PEOPLE = 'create table people (id integer primary key, name text, age integer default 30);';
const REFUSED = { code: 'SQL_ERROR', message: /^Too young\.$/ };

describe('validators', function () {
  this.timeout(60_000);
  const world = useSql();
  const ages = async (connection) => (await rowsOf(connection, 'select age from people order by id')).flat();

  it('get the row as it is stored, and the old one', async () => {
    world.write({
      'v.js': validator('export const main = (...args) => args[0].age !== 7 || JSON.stringify(args);'),
    });
    const connection = await world.connect();
    const seen = async (sql) => JSON.parse((await connection.run(sql)).error.message);
    assert.deepEqual(await seen(`${PEOPLE} insert into people (age) values ('7')`), [
      { id: 1, name: null, age: 7 },
      { op: 'insert', old: null },
    ]);
    assert.deepEqual(await seen("insert into people (name) values ('A'); update people set age = 7"), [
      { id: 1, name: 'A', age: 7 },
      { op: 'update', old: { id: 1, name: 'A', age: 30 } },
    ]);
  });

  it('fail the whole statement, however it writes, and leave nothing in the file', async () => {
    world.write({
      'v.js': validator(ADULT),
      'a.js': action('young', 'await table.rows.update(ctx.rowId, { age: 1 });'),
    });
    const connection = await world.connect(world.db);
    await rowsOf(
      connection,
      `${PEOPLE} insert into people (age) values (20); create table other (n);
      create trigger copy after insert on other begin insert into people (age) values (new.n); end`,
    );
    for (const sql of [
      'insert into people (age) values (40), (4)',
      'insert or ignore into people (age) values (40), (4)',
      'insert or fail into people (age) values (40), (4)',
      'replace into PEOPLE values (1, null, 4)',
      'insert into people values (1, null, 50) on conflict do update set age = 4',
      'with young as (select 4) update people set age = (select * from young)',
      'insert into other values (4)',
    ]) {
      assertFails(await connection.run(sql), REFUSED);
      assertFails(await connection.run(`begin; ${sql}`), REFUSED);
      await rowsOf(connection, 'commit');
    }
    assert.match(
      (await connection.runAction('young', { table: 'people', rowIds: ['1'] })).error.message,
      /Too young/,
    );
    assert.deepEqual(await ages(connection), [20]);
    assert.ok(!fs.readFileSync(world.db).includes('toolcrib'));
    assert.deepEqual(
      (await connection.schema()).map(({ name }) => name),
      ['other', 'people'],
    );
  });

  it('follow the table through changes of the schema, rollbacks and other programs', async () => {
    world.write({ 'v.js': validator(ADULT) });
    const connection = await world.connect(world.db);
    const young = 'insert into people (age) values (4)';
    for (const before of [
      PEOPLE,
      'alter table people drop column name',
      'begin; drop table people; rollback',
      'vacuum',
      'alter table people rename to gone; insert into gone (age) values (4); create table people (age)',
      `drop table people; create table people (age, ${Array.from({ length: 1200 }, (_, at) => `c${at}`)})`,
    ])
      assertFails(await connection.run(`${before}; ${young}`), REFUSED);
    const other = await world.connect(world.db);
    await rowsOf(other, 'drop table people');
    assertFails(await connection.run('create table people as select 4 as age'), REFUSED);
    await rowsOf(other, 'create table people as select 40 as age');
    assertFails(await connection.run(young), REFUSED);
    fs.rmSync(path.join(world.root, 'v.js'));
    await rowsOf(connection, young);
  });

  it('hold for imports, and name the row', async () => {
    world.write({ 'v.js': validator(ADULT), 'people.csv': 'name,age\nA,20\nB,4\n' });
    const connection = await world.connect(world.db);
    assertFails(await connection.import('people.csv'), { message: /^Row 2 of people.csv: Too young/ });
    assertFails(await connection.run('select 1', { imports: [{ path: 'people.csv' }] }), {
      message: /Too young/,
    });
    assert.deepEqual(await connection.schema(), []);
  });

  it('keep to their database, or else to those of the workspace', async () => {
    const outside = path.join(makeFolder(), 'outside.db');
    const accepts = async (db) =>
      (await world.workspace.query('create table people as select 4 as age; drop table people', { db })).ok;
    world.write({ 'v.js': validator(ADULT) });
    assert.deepEqual([await accepts(outside), await accepts('data.db')], [true, false]);
    world.write({ 'v.js': validator(ADULT, { database: outside }) });
    assert.deepEqual(
      [await accepts(outside), await accepts('data.db'), await accepts()],
      [false, true, true],
    );
  });

  it('refuse every row while they are broken, with the line, and guard no other table', async () => {
    const connection = await world.connect(world.db);
    await rowsOf(connection, `${PEOPLE} insert into people (age) values (20); create table other (n)`);
    for (const [code, message, line] of [
      [
        "export const main = () => ({ name: 'Is missing.', age: undefined });",
        /^name: Is missing\.$/,
        undefined,
      ],
      ['export function main(row) {\nreturn row.a.b; }', /^rule: Cannot read/, 3],
      ['export function main() {}', /must return true/, 1],
      ['export async function main() { return true; }', /promise/, 1],
      ['export function main() {\n\nreturn ); }', /Unexpected token/, 4],
      ["import fs from 'node:fs';\nexport const main = () => fs.readFileSync('/etc/passwd');", /passwd/, 3],
      [
        'export function main() { for (;;); }',
        /within 2 s\. It was running rule\. The line shown is where/,
        1,
      ],
    ]) {
      world.write({ 'v.js': validator(code) });
      await world.workspace.list();
      const { error } = await connection.run('update people set age = 21', { timeoutMs: 2000 });
      assert.match(error.message, message);
      assert.equal(error.location?.line, line, code);
      await rowsOf(connection, 'insert into other values (1)');
    }
    assert.deepEqual(await ages(connection), [20]);
  });

  it('list the rows that are already there, and run by hand', async () => {
    valueOf(
      await world.workspace.query(`${PEOPLE} insert into people (age) values (3), (20), (4)`, {
        db: world.db,
      }),
    );
    world.write({ 'v.js': validator(ADULT), 'w.js': validator(ADULT, { name: 'elsewhere', table: 'pets' }) });
    const refused = ['1', '3'].map((rowId) => ({ rowId, message: 'Too young.' }));
    assert.deepEqual(valueOf(await (await world.connect(world.db)).audit()), [
      { validator: 'rule', table: 'people', rowCount: 3, refusedCount: 2, refused },
    ]);
    assert.equal(valueOf(await world.workspace.run('rule', { row: { age: 3 } })), 'Too young.');
    assert.equal(valueOf(await world.workspace.run('rule', { row: { age: 30 } })), true);
  });
});
