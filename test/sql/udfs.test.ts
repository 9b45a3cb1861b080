import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { startRegistry } from '../support/registry';
import { atEachLevel, startServer } from '../support/sandbox';
import { writeFiles } from '../support/folders';
import { assertFails, rowsOf, udf, useSql, valueOf } from './setup';

describe('UDFs', () => {
  const world = useSql();

  it('may be named like a keyword, which is left alone elsewhere', async () => {
    world.write({ 'add.ts': udf('add', 'function main(a: number, b: number) { return a + b; }') });
    const outcome = await world.workspace.query(`create table t (a); alter table t add b;
      select ADD (1, add(1, 1)), typeof(add(1, 2)) as type, 'add(1)' as text /* add( */`);
    const { columns, rows } = valueOf(outcome).at(-1);
    assert.deepEqual([columns[0], rows], ['ADD (1, add(1, 1))', [[3, 'integer', 'add(1)']]]);
  });

  for (const encoding of ['UTF-8', 'UTF-16le']) {
    it(`gives back what it is given, on both sides of each short cut, in ${encoding}`, async () => {
      world.write({ 'same.js': udf('same', 'export const main = (value) => value;') });
      const connection = await world.connect();
      const numbers = [2 ** 31, 2 ** 32].flatMap((edge) => [edge - 1, edge, -edge, -edge - 1]);
      const texts = Array.from({ length: 35 }, (_, length) => 'x'.repeat(length)).flatMap((text) => [
        `'${text}'`,
        `'${text}é'`,
        `'${text}' || char(0) || 'z'`,
      ]);
      const rows = [0, -1, 0.5, ...numbers, ...texts].map((value) => `(${value})`);
      await rowsOf(
        connection,
        `pragma encoding = '${encoding}'; create table t (v); insert into t values ${rows}`,
      );
      assert.deepEqual(await rowsOf(connection, 'pragma encoding'), [[encoding]]);
      const changed = 'select hex(v) from t where hex(same(v)) != hex(v) or typeof(same(v)) != typeof(v)';
      assert.deepEqual(await rowsOf(connection, changed), []);
    });
  }

  it('takes and gives the exact types', async () => {
    world.write({
      'js.js': udf('js', 'export const main = (code) => eval(code);'),
      'same.js': udf('same', 'export const main = (value) => value;'),
      'kind.js': udf(
        'kind',
        "export const main = (v) => (v instanceof Uint8Array ? 'bytes' : v === null ? 'null' : typeof v);",
      ),
    });
    const connection = await world.connect();
    const given = [
      '1',
      '1.5',
      '9007199254740991',
      '-9007199254740993',
      "''",
      "'é😀'",
      'hex(zeroblob(99999))',
      "x''",
      "x'00'",
      'null',
    ];
    const rows = await rowsOf(
      connection,
      given.map((v) => `select kind(${v}), quote(same(${v})) = quote(${v})`).join(' union all '),
    );
    const kinds = [
      'number',
      'number',
      'number',
      'bigint',
      'string',
      'string',
      'string',
      'bytes',
      'bytes',
      'null',
    ];
    assert.deepEqual(
      rows,
      kinds.map((kind) => [kind, 1]),
    );

    const returned = {
      '2 ** 40': ['integer', 2 ** 40],
      '2n ** 63n - 1n': ['integer', 2n ** 63n - 1n],
      true: ['integer', 1],
      '1e30': ['real', 1e30],
      NaN: ['null', null],
      undefined: ['null', null],
      'new Date(0)': ['text', '1970-01-01T00:00:00.000Z'],
      '({ a: [1] })': ['text', '{"a":[1]}'],
      'new Map([["a", new Set([1n])]])': ['text', '{"a":["1"]}'],
      'Buffer.from([7])': ['blob', new Uint8Array([7])],
    };
    const sql = `select typeof(js(value)), js(value) from json_each('${JSON.stringify(Object.keys(returned))}')`;
    assert.deepEqual(await rowsOf(connection, sql), Object.values(returned));
    assertFails(await connection.run("select js('2n ** 63n')"), { message: /^js\(\).*64 bits/ });
    assertFails(await connection.run("select js('Promise.reject(1)')"), { message: /promise/ });
    assertFails(await connection.run("select js('(function f() { f(); })()')"), { message: /call stack/ });
    assert.deepEqual(world.notices, []);
  });

  it('counts arguments, and keeps globals apart', async () => {
    world.write({
      'helper.ts': 'export const next = (): number => (globalThis.count = (globalThis.count ?? 0) + 1);',
      'one.js': udf('one', "import { next } from './helper';\nexport const main = (a, b = 0) => next() + b;"),
      'two.js': udf(
        'two',
        "import { next } from './helper';\nexport const main = (...all) => next() + all.length;",
      ),
    });
    const connection = await world.connect();
    await connection.run('select one(0), one(0); select two()');
    assert.deepEqual(await rowsOf(connection, 'select one(0, 10), two(1, 2, 3)'), [[13, 5]]);
    assertFails(await connection.run('select one()'), { message: 'one() takes 1 to 2 arguments, not 0.' });
  });

  it('fails only the statements that call a broken one, with its name and line', async () => {
    world.write({
      'throws.js': udf(
        'throws',
        "export function main(a) {\n  if (a > 1) throw new Error('too big');\n  return a; }",
      ),
      'loads.js': udf('loads', 'missing();\nexport function main() {}'),
      'a/twin.js': udf('twin', 'export function main() {}'),
      'b/twin.js': udf('TWIN', 'export function main() {}'),
    });
    const connection = await world.connect();
    const at = (name, line) => ({ file: path.join(world.root, name), line });
    const placeOf = ({
      error: {
        location: { file, line },
      },
    }) => ({ file, line });
    const thrown = await connection.run(
      'create table t (a); insert into t select throws(column1) from (values (1), (2))',
    );
    assertFails(thrown, { code: 'SQL_ERROR', message: 'throws(): too big' });
    assert.deepEqual(placeOf(thrown), at('throws.js', 3));
    const unloaded = await connection.run('select loads()');
    assertFails(unloaded, { code: 'INVALID_SCRIPT', message: /^loads\(\): missing/ });
    assert.deepEqual(placeOf(unloaded), at('loads.js', 2));
    assertFails(await connection.run('select twin()'), { code: 'AMBIGUOUS_NAME' });

    world.write({ 'throws.js': udf('throws', 'export function main( {') });
    const unparsed = await connection.run('select throws(1)');
    assertFails(unparsed, { code: 'INVALID_SCRIPT', message: /^throws\(\)/ });
    assert.deepEqual(placeOf(unparsed), at('throws.js', 2));
    assert.deepEqual(await rowsOf(connection, 'select count(*) from t'), [[0]]);
  });

  it('writes each row once when it is first called in the middle of a statement', async () => {
    world.write({ 'upper.js': udf('upper', "export const main = (text) => 'mine';") });
    const sql = `create table t (a); begin; insert into t values (0);
      insert or fail into t select iif(column1 = 3, upper('x'), column1) from (values (1), (2), (3)); select a from t`;
    assert.deepEqual(await rowsOf(await world.connect(), sql), [[0], [1], [2], ['mine']]);
  });

  it('follows saves, new files and removals, and offers to reindex', async () => {
    const scale = udf('scale', "import by from './by.json';\nexport const main = (a) => a * by;", {
      deterministic: true,
    });
    world.write({ 'scale.js': scale, 'by.json': '2' });
    const connection = await world.connect('data.db');
    await rowsOf(
      connection,
      'create table t (a, b as (scale(a))); create index i on t (scale(a)); insert into t values (1)',
    );
    for (const by of [3, 4, 5]) {
      world.write({ 'by.json': String(by) });
      assert.deepEqual(await rowsOf(connection, 'select b from t not indexed'), [[by]]);
    }
    const { kind, indexes, sql } = world.notices.at(-1);
    assert.deepEqual([world.notices.length, kind, indexes], [3, 'reindex', ['i']]);
    assert.deepEqual(await rowsOf(connection, `${sql} pragma integrity_check`), [['ok']]);
    assert.deepEqual(valueOf(await world.workspace.query('select b from t', { db: 'data.db' }))[0].rows, [
      [5],
    ]);

    world.write({ 'late.js': udf('late', 'export const main = () => 1;') });
    assert.deepEqual(await rowsOf(connection, 'select late()'), [[1]]);
    assertFails(await connection.run('create index j on t (late())'), { hint: /deterministic: true/ });
    fs.rmSync(path.join(world.root, 'late.js'));
    assertFails(await connection.run('select late()'), { message: /no such function/ });
  });

  it('may have computed metadata', async () => {
    const meta = "{ type: 'udf', funcName: 'main', udf: { name: 'made' + process.pid.toFixed().slice(99) } }";
    world.write({ 'f.js': `export const meta = ${meta};\nexport const main = () => 1;` });
    assert.deepEqual(await rowsOf(await world.connect(), 'select made()'), [[1]]);
  });

  it('runs as a script, with a list of arguments', async () => {
    world.write({ 'add.js': udf('add', 'export const main = (a, b) => a + b;') });
    assert.equal(valueOf(await world.workspace.run('add', [1, 2])), 3);
    assertFails(await world.workspace.run('add', [1]), {
      code: 'INVALID_PARAMS',
      message: /takes 2 arguments/,
    });
    assertFails(await world.workspace.run('add', { a: 1 }), { code: 'INVALID_PARAMS', hint: /\[a, b\]/ });
  });
});

atEachLevel('a UDF', (level, open) => {
  it('gains an ESM-only package while a temp table is open', async () => {
    const files = { 'index.js': 'export const shout = (text) => text.toUpperCase();' };
    const registry = await startRegistry([
      { name: 'loud', version: '1.0.0', files, manifest: { type: 'module', exports: './index.js' } },
    ]);
    try {
      const workspace = open({
        '.npmrc': `registry=${registry.url}`,
        'f.js': udf('f', 'export const main = (a) => a;'),
      });
      const connection = (await workspace.sql()).connect();
      assert.deepEqual(
        await rowsOf(connection, "create temp table t as select 'a' as a; select f(a) from t"),
        [['a']],
      );
      const code = "import { shout } from 'loud';\nexport const main = (a) => shout(a);";
      writeFiles(workspace.root, { 'f.js': udf('f', code, { dependencies: { loud: '^1.0.0' } }) });
      assert.deepEqual(await rowsOf(connection, 'select f(a) from t'), [['A']]);
    } finally {
      await registry.close();
    }
  });

  it('reaches no file, no network and no eidos, whatever it was granted', async () => {
    const server = await startServer();
    const workspace = open({
      'note.txt': 'private',
      'read.js': udf('read', "export const main = () => require('fs').readFileSync('note.txt', 'utf8');"),
      'write.js': udf('write', "export const main = () => require('fs').writeFileSync('new.txt', '');"),
      'net.js': udf('net', `await fetch('${server.url}');\nexport function main() {}`),
      'api.js': udf('api', 'export const main = () => typeof eidos;'),
    });
    await workspace.store.grants.update(path.join(workspace.root, 'read.js'), (old) => ({
      ...old,
      read: [workspace.root],
    }));
    const connection = (await workspace.sql()).connect();
    for (const name of ['read', 'write', 'net']) {
      const outcome = await connection.run(`select ${name}()`);
      assertFails(outcome, { code: 'PERMISSION_DENIED', hint: /granted nothing/ });
      assert.deepEqual([outcome.denied[0].permission, outcome.sandbox], [name, level]);
    }
    assert.deepEqual(await rowsOf(connection, 'select api()'), [['undefined']]);
    assert.equal(server.connections, 0);
    server.close();
  });
});
