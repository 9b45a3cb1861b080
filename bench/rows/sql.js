const fs = require('node:fs');
const path = require('node:path');
const Database = require('better-sqlite3');
const initSqlJs = require('sql.js');
const { Workspace } = require('../../src/workspace');
const { HOME, folderWith, valueOf } = require('../fixtures');
const { compare, timed } = require('../measure');

// Where the cores are shared, either side can run at two speeds, and few rounds give a median by chance.
const ROUNDS = 61;
const FUNCTIONS = { twice: (n) => n * 2, shout: (text) => text.toUpperCase() };
const FILL = `create table t as with recursive s(n) as (select 1 union all select n + 1 from s where n < 1000000)
  select n, 'row number ' || n as text from s`;

const udf = (
  name,
) => `export const meta = { type: 'udf', funcName: '${name}', udf: { name: '${name}', deterministic: true } };
export const ${name} = ${FUNCTIONS[name]};`;

const TOTAL = `export const meta = { type: 'udf', funcName: 'total', udf: { name: 'added', aggregate: true } };
export function total() { let sum = 0; return { step(n) { sum += n; }, result: () => sum }; }`;
const forOther = (
  type,
) => `export const meta = { type: '${type}', funcName: 'main', ${type}: { name: '${type}', table: 'other' } };
export const main = () => true;`;
const WRITES = 'delete from copy; insert into copy select n from t; select count(*) from copy';

/** Writes to one table, in a workspace whose other table has a validator and an event handler, and in one without. */
async function compareUnguarded() {
  const sides = [];
  for (const files of [{ 'validator.js': forOther('validator'), 'event.js': forOther('event') }, {}]) {
    const workspace = new Workspace({ root: folderWith(files), home: HOME });
    const connection = (await workspace.sql()).connect({ brief: true });
    valueOf(
      await connection.run(
        `${FILL}; create table copy (n); create table other (n); insert into other values (1)`,
      ),
    );
    const write = async () => {
      const outcome = await connection.run(WRITES);
      valueOf(outcome);
      return (await connection.page(outcome.results[2].id, { offset: 0, limit: 1 })).rows;
    };
    sides.push({ workspace, run: () => timed(write) });
  }
  const work = 'a million inserts beside a table with a validator and an event / with neither';
  await compare({ work, goal: 1.05, rounds: ROUNDS, ours: sides[0].run, peer: sides[1].run });
  for (const { workspace } of sides) await workspace.close();
}

module.exports = async () => {
  const root = folderWith({ 'twice.js': udf('twice'), 'shout.js': udf('shout'), 'total.js': TOTAL });
  const db = path.join(root, 'rows.db');
  new Database(db).exec(FILL).close();
  const native = new Database(fs.readFileSync(db));
  for (const [name, body] of Object.entries(FUNCTIONS)) native.function(name, { deterministic: true }, body);
  native.aggregate('added', { start: 0, step: (sum, n) => sum + n });
  const inProcess = new (await initSqlJs()).Database(fs.readFileSync(db));
  const workspace = new Workspace({ root, home: HOME });
  const connection = (await workspace.sql()).connect({ db });

  async function ourRows(query) {
    const outcome = await connection.run(query);
    valueOf(outcome);
    return (await connection.page(outcome.results[0].id, { offset: 0, limit: 100 })).rows;
  }
  const nativeRows = (query) => native.prepare(query).raw().all();
  for (const [work, goal, query, peerRows] of [
    ['a numeric UDF over a million rows / better-sqlite3', 0.7, 'select sum(twice(n)) from t', nativeRows],
    [
      'a text UDF over a million rows / better-sqlite3',
      1,
      'select sum(length(shout(text))) from t',
      nativeRows,
    ],
    ['an aggregate over a million rows / better-sqlite3', 1, 'select added(n) from t', nativeRows],
    [
      'a query with no UDF / sql.js in the same process',
      1.1,
      `select count(*), sum(n) from t where text like '%7%'`,
      (query) => inProcess.exec(query)[0].values,
    ],
  ]) {
    await compare({
      work,
      goal,
      rounds: ROUNDS,
      ours: () => timed(() => ourRows(query)),
      peer: () => timed(() => peerRows(query)),
    });
  }
  await workspace.close();
  await compareUnguarded();
};
