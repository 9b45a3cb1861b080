import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Workspace } from '../../src/workspace';
import { makeFolder } from '../support/folders';

describe('the lending example', function () {
  this.timeout(60_000);
  let workspace, connection;
  before(async () => {
    const root = makeFolder();
    fs.cpSync(path.join(__dirname, '..', '..', 'examples', 'lending'), root, { recursive: true });
    workspace = new Workspace({ root, home: makeFolder() });
    connection = (await workspace.sql()).connect({ db: 'lending.db' });
  });
  after(() => workspace.close());

  async function rowsOf(sql, db = 'lending.db') {
    const outcome = await workspace.query(sql, { db });
    assert.equal(outcome.error, undefined);
    return outcome.value.map(({ rows }) => rows);
  }
  const textOf = (name) => fs.readFileSync(path.join(workspace.root, name), 'utf8');

  it('has the database that lending.sql makes', async () => {
    await rowsOf(textOf('lending.sql'), 'fresh.db');
    // Not `due` or the fees, which anyone who tries the notebook changes.
    const everything =
      'select id, name, kind from tools; select id, tool_id, bench, lent, returned from loans';
    assert.deepEqual(await rowsOf(everything), await rowsOf(everything, 'fresh.db'));
  });

  it('has a notebook that gives rows in each cell', async () => {
    assert.deepEqual(
      (await rowsOf(textOf('lending.sqlnb'))).slice(0, -1).map((rows) => rows.length),
      [8, 6, 6, 4, 3, 8],
    );
  });

  it('counts workdays across a weekend', async () => {
    assert.deepEqual(
      await rowsOf("select workdays('2025-03-28', '2025-04-01'), workdays('2025-03-28', null)"),
      [[[2, null]]],
    );
  });

  it('extends open loans, and none if one of them came back', async () => {
    const due = async () => (await rowsOf('select julianday(due) from loans where id = 64'))[0][0][0];
    const extend = (...rowIds) => connection.runAction('Extend by a week', { table: 'loans', rowIds });
    const before = await due();
    assert.match((await extend('64', '1')).error.message, /Loan 1 came back/);
    assert.equal((await extend('64')).error, undefined);
    assert.equal(await due(), before + 7);
  });
});
