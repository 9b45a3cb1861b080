import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { shippedFile } from '../../src/shipped';
import { assertFails, udf, valueOf } from '../sql/setup';
import { makeFolder } from '../support/folders';

const FOREVER = 'with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n';

describe('crib.connect()', () => {
  let crib, root;
  const rowsOf = async (on, text, options) => valueOf(await on.sql(text, options)).at(-1).rows;
  beforeEach(async () => {
    root = makeFolder({
      'twice.js': udf('twice', 'export const main = (n) => n * 2;'),
      'rates.csv': 'name,rate\na,3\n',
    });
    crib = await require(shippedFile('index.js')).openWorkspace(root, { home: makeFolder() });
  });
  afterEach(() => crib.close());

  it('keeps temp tables and a transaction between calls, and rolls back when it is closed', async () => {
    const db = 'data.db';
    const connection = crib.connect({ db });
    await rowsOf(connection, 'create table t (a)', { imports: ['rates.csv'] });
    await rowsOf(connection, 'begin; insert into t select twice(rate) from rates');
    assert.deepEqual(await rowsOf(crib, 'select * from t', { db }), []);
    await rowsOf(connection, 'commit; begin; insert into t values (7)');
    await connection.close();
    assert.deepEqual(await rowsOf(crib, 'select * from t', { db }), [[6]]);
    assertFails(await connection.sql('select 1'), { code: 'CANCELLED' });
  });

  it('runs calls in order, and keeps a database in memory through a timeout', async () => {
    const connection = crib.connect();
    const logs = [];
    const [first, second, third] = await Promise.all([
      connection.sql('create table t as select 1 as a; select * from t'),
      connection.sql(FOREVER, { timeoutMs: 100, onLog: ({ message }) => logs.push(message) }),
      connection.sql('select * from t'),
    ]);
    assertFails(second, { code: 'TIMEOUT' });
    assert.match(logs.join(), /Temp tables.* are gone/);
    assert.deepEqual([valueOf(first)[1].rows, valueOf(third)[0].rows], [[[1]], [[1]]]);
  });

  it('says that a change was saved when the call is cancelled before its rows are read', async () => {
    const connection = crib.connect({ db: 'data.db' });
    await rowsOf(connection, 'create table t (a)');
    const file = path.join(root, 'data.db');
    const before = fs.statSync(file).size;
    const aborter = new AbortController();
    const watching = setInterval(() => fs.statSync(file).size > before && aborter.abort(), 1);
    const fill = 'with recursive n(i) as (select 1 union all select i + 1 from n limit 500000)';
    const outcome = await connection.sql(`${fill} insert into t select i from n returning a`, {
      signal: aborter.signal,
    });
    clearInterval(watching);
    assertFails(outcome, { code: 'CANCELLED', message: /^The SQL ran/ });
    assert.deepEqual(await rowsOf(connection, 'select count(*) from t'), [[500000]]);
  });

  it('answers bad input, and a closed workspace, with an Outcome', async () => {
    const connection = crib.connect();
    assertFails(await connection.sql(5), { code: 'INVALID_PARAMS' });
    assertFails(await crib.connect({ db: 5 }).sql('select 1'), { code: 'INVALID_PARAMS' });
    for (const file of ['data.db', new URL('file:///data.db')])
      assertFails(await crib.connect(file).sql('create table t (a)'), { code: 'INVALID_PARAMS' });
    await crib.close();
    assertFails(await connection.sql('select 1'), { code: 'CANCELLED' });
  });
});
