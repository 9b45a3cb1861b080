const fs = require('node:fs');
const path = require('node:path');
const Database = require('better-sqlite3');
const initSqlJs = require('sql.js');
const { Workspace } = require('../../src/workspace');
const { HOME, folderWith, valueOf } = require('../fixtures');
const { compare, timed } = require('../measure');

const FUNCTIONS = { twice: (n) => n * 2, shout: (text) => text.toUpperCase() };
const FILL = `create table t as with recursive s(n) as (select 1 union all select n + 1 from s where n < 1000000)
  select n, 'row number ' || n as text from s`;

const udf = (
  name,
) => `export const meta = { type: 'udf', funcName: '${name}', udf: { name: '${name}', deterministic: true } };
export const ${name} = ${FUNCTIONS[name]};`;

module.exports = async () => {
  const root = folderWith({ 'twice.js': udf('twice'), 'shout.js': udf('shout') });
  const db = path.join(root, 'rows.db');
  new Database(db).exec(FILL).close();
  const native = new Database(fs.readFileSync(db));
  for (const [name, body] of Object.entries(FUNCTIONS)) native.function(name, { deterministic: true }, body);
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
      // Where the cores are shared, either side can run at two speeds, and few rounds give a median by chance.
      rounds: 61,
      ours: () => timed(() => ourRows(query)),
      peer: () => timed(() => peerRows(query)),
    });
  }
  await workspace.close();
};
