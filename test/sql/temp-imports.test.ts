import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { assertFails, rowsOf, useSql } from './setup';

describe('the temp table of an import', () => {
  const world = useSql();
  let connection;
  beforeEach(async () => {
    world.write({ 'a.csv': 'n\n1\n', 'b.csv': 'n\n2\n' });
    connection = await world.connect();
  });
  const as = (file, choices = {}) => ({ imports: [{ path: file, table: 't', ...choices }] });
  const read = async (options, before = '') =>
    (await rowsOf(connection, `${before} select * from t`, options)).flat();

  it('follows its file, and keeps what was done to it until then', async () => {
    assert.deepEqual(await read(as('a.csv'), 'update t set n = 5;'), [5]);
    assert.deepEqual(await read(as('a.csv')), [5]);
    world.write({ 'a.csv': 'n\n7\n' });
    assert.deepEqual(await read(as('a.csv')), [7]);
  });

  it('follows a change of the file that is named, and back', async () => {
    assert.deepEqual(await read(as('a.csv')), [1]);
    assert.deepEqual(await read(as('b.csv', { table: 'T' })), [2]);
    assert.deepEqual(await read(as('a.csv')), [1]);
  });

  it('follows a change of the choices', async () => {
    world.write({ 'a.csv': 'n\né\n' });
    assert.deepEqual(await read(as('a.csv')), ['é']);
    assert.deepEqual(await read(as('a.csv', { encoding: 'latin1' })), ['Ã©']);
  });

  it('is filled again after a rollback took its rows, but not after a commit', async () => {
    await read(as('a.csv'), 'begin;');
    assert.deepEqual(await read(as('b.csv'), 'rollback;'), [1]);
    assert.deepEqual(await read(as('b.csv'), 'begin;'), [2]);
    await read(as('a.csv'), 'update t set n = 5; commit;');
    assert.deepEqual(await read(as('a.csv')), [5]);
  });

  it('never replaces or hides a table that it did not make', async () => {
    await read({}, 'create temp table t as select 9;');
    assertFails(await connection.run('select 1', as('a.csv')), { scriptCode: 'TABLE_EXISTS' });
    await rowsOf(connection, 'drop table t');
    await read(as('a.csv'), 'drop table t; create table t as select 9;');
    assertFails(await connection.run('select 1', as('b.csv')), { scriptCode: 'TABLE_EXISTS' });
  });

  it('is refused to a second file, though the same import may stand twice', async () => {
    const both = (...files) => ({ imports: files.flatMap((file) => as(file).imports) });
    assert.deepEqual(await read(both('a.csv', './a.csv')), [1]);
    assertFails(await connection.run('select 1', both('a.csv', 'b.csv')), { scriptCode: 'TABLE_EXISTS' });
  });

  it('fails the cell once its file is gone, unless the caller lets that pass', async () => {
    await read(as('a.csv'));
    fs.rmSync(path.join(world.root, 'a.csv'));
    assertFails(await connection.run('select * from t', as('a.csv')), { message: /a\.csv/ });
    const failed = [];
    const onImportError = (_error, { table }) => failed.push(table);
    assert.deepEqual(await read({ ...as('a.csv'), onImportError }), [1]);
    assert.deepEqual(failed, ['t']);
  });
});
