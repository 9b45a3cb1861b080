const assert = require('node:assert/strict');
const { execFile, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { promisify } = require('node:util');
const Database = require('better-sqlite3');
const { CLEAN_ENV, CLI, folderWith, node } = require('../fixtures');
const { compare, timed } = require('../measure');

const MB = 1e6;
const REGIONS = ['north', 'south', 'east', 'west'];
const root = folderWith({});
const argumentsFor = (...args) => [CLI, 'sql', ...args, '--format', 'csv', '--workspace', root];

function databaseOf(megabytes) {
  const file = path.join(root, `${megabytes}.db`);
  const fill = `create table t (id integer primary key, text);
    with recursive s(n) as (select 1 union all select n + 1 from s where n < ${megabytes * 4650})
    insert into t select n, printf('%0200d', n) from s`;
  new Database(file).exec(fill).close();
  return file;
}

function csvOf(megabytes) {
  const two = (number) => String(number).padStart(2, '0');
  let text = 'id,date,customer,note,total,region\n';
  for (let n = 1; text.length < megabytes * MB; n++) {
    const note = n % 10 ? 'some words of ordinary length' : '"words, with a comma"';
    const total = (((n * 37) % 100_000) / 100).toFixed(2);
    text += `${n},2024-${two(1 + (n % 12))}-${two(1 + (n % 28))},customer ${n % 5000},${note},${total},${REGIONS[n % 4]}\n`;
  }
  return path.join(folderWith({ 'sales.csv': text }), 'sales.csv');
}

/** What a process and its descendants hold, without mapped files, in MB. */
function memoryOf(pid) {
  try {
    const own = /^RssAnon:\s+(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/status`, 'latin1'))[1];
    const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'latin1').match(/\d+/g) ?? [];
    return children.reduce((sum, child) => sum + memoryOf(child), (own * 1024) / MB);
  } catch {
    return 0; // It has ended.
  }
}

/** The peak of all the command's processes together. */
async function peakMemory(sql, db) {
  const stdio = ['ignore', 'ignore', 'inherit'];
  const child = spawn(process.execPath, argumentsFor(sql, '--db', db, '--timeout', '600'), {
    env: CLEAN_ENV,
    stdio,
  });
  let peak = 0;
  const sampling = setInterval(() => (peak = Math.max(peak, memoryOf(child.pid))), 10);
  const [code] = await once(child, 'exit');
  clearInterval(sampling);
  assert.equal(code, 0);
  return peak;
}

async function compareImport() {
  const csv = csvOf(30);
  const db = path.join(root, 'imported.db');
  const side = (load) => async () => {
    const { amount } = await timed(load);
    const loaded = new Database(db);
    const answer = loaded
      .prepare('select count(*), sum(id), round(sum(total)), sum(length(note)) from sales')
      .raw()
      .get();
    loaded.close();
    fs.rmSync(db);
    return { amount, answer };
  };
  await compare({
    work: "importing a 30 MB CSV / the sqlite3 program's `.import`",
    goal: 2,
    rounds: 5,
    ours: side(() => node(...argumentsFor('--import', csv, '--db', db))),
    peer: side(() => promisify(execFile)('sqlite3', [db, `.import --csv "${csv}" sales`])),
  });
}

module.exports = async () => {
  const [small, large] = [databaseOf(30), databaseOf(300)];
  await compareImport();
  const oneRow = (db) => () =>
    timed(() => node(...argumentsFor('select * from t where id = 100000', '--db', db)));
  await compare({
    work: '`toolcrib sql` for one row of a 300 MB database / of a 30 MB one',
    goal: 1.5,
    rounds: 7,
    ours: oneRow(large),
    peer: oneRow(small),
  });
  for (const [what, goal, sql] of [
    ['reading every row of', 1.5, 'select sum(length(text)) from t'],
    ['exporting all of', 1.5, 'select * from t'],
    ['writing a row to', 2.5, "insert into t (text) values ('new')"],
  ]) {
    await compare({
      work: `${what} a 300 MB database: peak memory of all processes / the file's size`,
      goal,
      rounds: 1,
      unit: 'MB',
      ours: async () => ({ amount: await peakMemory(sql, large), answer: sql }),
      peer: () => ({ amount: fs.statSync(large).size / MB, answer: sql }),
    });
  }
};
