const fs = require('node:fs');
const path = require('node:path');
const Database = require('better-sqlite3');
const initSqlJs = require('sql.js');
const { openWorkspace } = require('../../dist');
const { CLI, HOME, folderWith, node, valueOf } = require('../fixtures');
const { compare, timed } = require('../measure');

// Where the cores are shared, either side can run at two speeds, and few rounds give a median by chance.
const ROUNDS = 31;
const FUNCTIONS = { twice: (n) => n * 2, shout: (text) => text.toUpperCase() };
const FILL = `create table t as with recursive s(n) as (select 1 union all select n + 1 from s where n < 1000000)
  select n, 'row number ' || n as text from s`;

const NUMERIC = 'select sum(twice(n)) as total from t';
const PEER_SCRIPT = `const db = new (require(${JSON.stringify(require.resolve('better-sqlite3'))}))(process.argv[2]);
db.function('twice', { deterministic: true }, ${FUNCTIONS.twice});
console.log('total\\n' + db.prepare('${NUMERIC}').pluck().get());`;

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
const WRITES = 'begin; insert into copy select n from t; select count(*) from copy; rollback';

/** Writes to one table, in a workspace whose other table has a validator and an event handler, and in one without. */
async function compareUnguarded() {
  const sides = [];
  for (const files of [{ 'validator.js': forOther('validator'), 'event.js': forOther('event') }, {}]) {
    const crib = await openWorkspace(folderWith(files), { home: HOME });
    const connection = crib.connect();
    valueOf(
      await connection.sql(
        `${FILL}; create table copy (n); create table other (n); insert into other values (1)`,
      ),
    );
    sides.push({ crib, run: () => timed(async () => valueOf(await connection.sql(WRITES))[2].rows) });
  }
  const work = 'a million inserts beside a table with a validator and an event / with neither';
  await compare({ work, goal: 1.05, rounds: ROUNDS, ours: sides[0].run, peer: sides[1].run });
  for (const { crib } of sides) await crib.close();
}

function compareCommand(root, db) {
  const script = path.join(folderWith({ 'peer.js': PEER_SCRIPT }), 'peer.js');
  return compare({
    work: '`toolcrib sql` with that numeric query, the whole process / a Node script with better-sqlite3',
    goal: 1.5,
    ours: () => timed(() => node(CLI, 'sql', NUMERIC, '--db', db, '--format', 'csv', '--workspace', root)),
    peer: () => timed(() => node(script, db)),
  });
}

module.exports = async () => {
  const root = folderWith({ 'twice.js': udf('twice'), 'shout.js': udf('shout'), 'total.js': TOTAL });
  const db = path.join(root, 'rows.db');
  new Database(db).exec(FILL).close();
  const native = new Database(fs.readFileSync(db));
  for (const [name, body] of Object.entries(FUNCTIONS)) native.function(name, { deterministic: true }, body);
  native.aggregate('added', { start: 0, step: (sum, n) => sum + n });
  const inProcess = new (await initSqlJs()).Database(fs.readFileSync(db));
  const crib = await openWorkspace(root, { home: HOME });
  const connection = crib.connect({ db });

  const ourRows = async (query) => valueOf(await connection.sql(query))[0].rows;
  const nativeRows = (query) => native.prepare(query).raw().all();
  for (const [work, goal, query, peerRows] of [
    ['a numeric UDF over a million rows, through the library / better-sqlite3', 0.7, NUMERIC, nativeRows],
    ['a text UDF, the same / better-sqlite3', 0.9, 'select sum(length(shout(text))) from t', nativeRows],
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
  await crib.close();
  await compareCommand(root, db);
  await compareUnguarded();
};
