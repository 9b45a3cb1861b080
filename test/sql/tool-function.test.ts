import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { toolsCalledBy } from '../../src/model/sql-tool-calls';
import { Activity } from '../../src/sandbox/activity';
import { configOf, COUNTER, plainServer } from '../servers/setup';
import { assertFails, rowsOf, script, udf, useSql } from './setup';

const tool = (name, body) =>
  script('tool', { name, description: 'A test.' }, `export async function main({ n }) {\n${body} }`);
const NUMBERS = 'create table t (n); insert into t values (1), (2), (2), (3), (4);';
const CALLS = "select tool('twice', json_object('n', n)) from t";

describe('tool() in SQL', function () {
  this.timeout(60_000);
  const world = useSql();
  /** Runs a cell, and gives what the tool logged. */
  async function logged(connection, sql, onCall = () => undefined, options = {}) {
    const calls = [];
    const onLog = ({ message }) =>
      message.startsWith('[twice]') && onCall(calls.push(Number(message.slice(8))));
    return { ...(await connection.run(sql, { onLog, ...options })), calls };
  }

  it('gives text, numbers and JSON, with progress', async () => {
    world.write({
      'a.js': tool('echo', 'await new Promise((resolve) => setTimeout(resolve, 1)); return n;'),
    });
    const progress = [];
    const call = (value) => `tool('echo', json_object('n', ${value}))`;
    const sql = `select ${["'é'", '1.5', "json_object('a', json_array(1))", 'null'].map(call)}, tool('echo')`;
    const rows = await rowsOf(await world.connect(), sql, { onProgress: ({ step }) => progress.push(step) });
    assert.deepEqual(rows, [['é', 1.5, '{"a":[1]}', null, null]]);
    assert.ok(progress.includes(1));
  });

  it('uses the grants of the tool, and names what is wrong with a call', async () => {
    const file = path.join(world.root, 'data', 'secret.txt');
    world.write({
      'data/secret.txt': 'tea',
      'a.js': tool('peek', `return require('fs').readFileSync(${JSON.stringify(file)}, 'utf8');`),
      'b.js': udf('plain', 'export const main = () => 1;'),
    });
    const connection = await world.connect();
    assertFails(await connection.run("select tool('peek')"), {
      code: 'PERMISSION_DENIED',
      hint: /grant peek/,
    });
    await world.workspace.grant('peek', { read: [file] });
    assert.deepEqual(await rowsOf(connection, "select tool('peek')"), [['tea']]);
    for (const [args, message] of [
      ["'nope'", /nope/],
      ["'./a.js'", /a\.js/],
      ["'plain'", /not a tool/],
      ["'peek', '{'", /not JSON/],
      ["'peek', 1", /JSON text/],
    ])
      assertFails(await connection.run(`select tool(${args})`), { message });
  });

  it('reuses the answers of a failed statement, also on another connection, until it succeeds', async () => {
    const flag = path.join(world.root, 'flags', 'broken');
    const body = `console.log(n);\nif (n === 3 && require('fs').existsSync(${JSON.stringify(flag)})) throw new Error('no'); return n * 2;`;
    world.write({
      'a.js': tool('twice', body),
      'flags/broken': '',
      'b.js': udf('same', 'export const main = (n) => n;'),
    });
    await world.workspace.grant('twice', { read: [path.dirname(flag)] });
    const failed = await logged(await world.connect(world.db), NUMBERS + CALLS);
    assert.deepEqual(
      [failed.calls, failed.error.message, failed.error.location.line],
      [[1, 2, 2, 3], "tool('twice'), call 4: no", 4],
    );
    fs.rmSync(flag);
    const connection = await world.connect(world.db);
    assert.deepEqual((await logged(connection, CALLS)).calls, [3, 4]);
    assert.deepEqual((await logged(connection, `${CALLS}; ${CALLS}`)).calls, [1, 2, 2, 3, 4, 1, 2, 2, 3, 4]);
    // Loading the UDF starts the statement over.
    assert.deepEqual(
      (await logged(connection, "select same(tool('twice', json_object('n', 1)))")).calls,
      [1],
    );
  });

  it('stops the tool when cancelled, and then reuses answers unless the tool has changed', async () => {
    const body =
      'console.log(n); if (n === 3) await new Promise(() => setInterval(() => {}, 1000)); return n;';
    world.write({ 'a.js': tool('twice', body) });
    const connection = await world.connect(world.db);
    await rowsOf(connection, NUMBERS);
    async function cancelledAt(last) {
      const controller = new AbortController();
      const outcome = await logged(connection, CALLS, (count) => count === last && controller.abort(), {
        signal: controller.signal,
      });
      assert.equal(outcome.error.code, 'CANCELLED');
      return outcome.calls;
    }
    assert.deepEqual([await cancelledAt(4), await cancelledAt(1)], [[1, 2, 2, 3], [3]]);
    world.write({ 'a.js': tool('twice', 'console.log(n); return 0;') });
    assert.deepEqual((await logged(connection, CALLS)).calls, [1, 2, 2, 3, 4]);
  });

  it('cannot be called by anything in a schema, even beside a call of the statement itself', async () => {
    const stored = "tool('twice', json_object('n', 99))";
    const own = "tool('twice', json_object('n', 1))";
    const insert = (value) => `insert into t (n) values (${value})`;
    const schemas = [
      [`create view v as select ${stored} as n`, (value) => `select n, ${value} from v`],
      [`create table t (n); create trigger g after insert on t begin select ${stored}; end`, insert],
      [`create table t (n, m default (${stored}))`, insert],
      [`create table t (n check (${stored}))`, insert],
      [`create table t (n); create index i on t (n + ${stored})`, insert],
      [`create table t (n, m as (n + ${stored})); ${insert(1)}`, (value) => `select m, ${value} from t`],
    ];
    // With a UDF of that name, which wins, the schemas can be made as another program would make them.
    world.write({
      'a.js': tool('twice', 'console.log(n); return 1;'),
      'own.js': udf('tool', 'export const main = (a, b) => 7;', { deterministic: true }),
    });
    for (const [at, [schema]] of schemas.entries())
      assert.deepEqual(
        (await world.workspace.query(`${schema}; select ${own}`, { db: `${at}.db` })).value.at(-1).rows,
        [[7]],
      );
    fs.rmSync(path.join(world.root, 'own.js'));
    for (const [at, [schema, use]] of schemas.entries()) {
      const connection = await world.connect(`${at}.db`);
      for (const value of ['1', own]) {
        const { ok, calls, error } = await logged(connection, use(value));
        assert.deepEqual([ok, calls.includes(99)], [false, false], schema);
        assert.match(error.hint, /Only a statement itself/, schema);
      }
      await connection.close();
    }
  });

  it("reaches a server's tool, and one whose name is computed, before anything has listed them", async () => {
    world.write({
      ...configOf({ mine: { file: 'server.js' } }),
      'server.js': plainServer(COUNTER),
      'a.js': `export const made = { name: Buffer.from('late').toString(), description: 'A test.',
        inputSchema: { type: 'object', properties: {} }, execute: async () => 2 };`,
    });
    const sql = "select tool('mine/count') ->> '$.content[0].text', tool('late') from (values (1), (2))";
    assert.deepEqual(await rowsOf(await world.connect(), sql), [
      ['1', 2],
      ['2', 2],
    ]);
  });

  it("runs only the tools that the cell names, whatever SQL's process asks for", async () => {
    world.write({ 'a.js': tool('one', 'return 1;'), 'b.js': tool('two', 'return 2;') });
    const connection = await world.connect();
    assert.deepEqual(await rowsOf(connection, "select tool('one'), tool('t' || 'wo')"), [[1, 2]]);
    const ask = async (text, name) => {
      const host = connection.database.guest.handlersFor(new Activity({}), { text });
      host.toolStatement({ sql: `select tool('${name}')`, repeat: 0 });
      return host.tool({ name }).finally(() => connection.database.tools.stop());
    };
    assert.equal(await ask("select tool('one')", 'one'), 1);
    await assert.rejects(ask("select tool('one'), 'two' -- tool('two')", 'two'), /does not name this tool/);
    await assert.rejects(ask('insert into tool (n) values (1)', 'two'), /No statement is waiting/);
    world.write({ 'own.js': udf('tool', 'export const main = (name) => 7;') });
    await world.workspace.list();
    assert.deepEqual(await rowsOf(connection, "select tool('one')"), [[7]]);
    await assert.rejects(ask("select tool('one')", 'one'), /No statement is waiting/);
  });

  it('is found in the text, with its name where that is a literal', () => {
    for (const [sql, names] of [
      ["select TOOL /* */ ('it''s', 1); select \"tool\"('b')", ["it's", 'b']],
      ["select tool('a', tool('b'))", ['a', 'b']],
      ['select tool(\'a\' || n), tool(n), tool("n"), tool(', [null, null, null, null]],
      ["select 'tool(1)'; create\nunique index i on tool (n)", []],
    ])
      assert.deepEqual(toolsCalledBy(sql), names, sql);
  });

  it('is not mistaken for a table of that name', async () => {
    world.write({ 'a.js': tool('twice', 'return 2;') });
    const sql = `create table tool (n primary key); create table loan (n references tool (n)); create index i on tool (n);
      insert into tool (n) values (tool('twice')); select * from tool`;
    assert.deepEqual(await rowsOf(await world.connect(), sql), [[2]]);
  });
});
