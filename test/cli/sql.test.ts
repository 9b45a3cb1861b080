import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { action, udf } from '../sql/setup';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';

describe('toolcrib sql and toolcrib action', () => {
  let root, cli;
  before(() => {
    root = makeFolder({
      'add.js': udf('add', 'export const main = (a, b) => a + b;'),
      'flip.js': action('flip', 'await table.rows.update(ctx.rowId, { done: !row.done }); return ctx.rowId;'),
      'books/rates.csv': 'code,rate\nEUR,2\n',
      'books/report.sqlnb':
        '-- database: ./own.db\r\n-- import: rates.csv as r\r\n-- %% [markdown]\r\n-- # Title\r\n-- %%\r\n' +
        'create table t as select * from r;\r\n-- %%\r\nselect rate from t;\r\n  select nope;\r\n-- %%\r\ndrop table t;\r\n',
      '查 询.sql': Buffer.from("\ufeff-- A comment\rselect '中' as a;", 'utf16le'),
    });
    cli = commandLine(root);
  });

  it('prints every digit of an integer in JSON', async () => {
    const { stdout, code } = await cli.json([
      'sql',
      "select add(1, 2), -9007199254740993 as b, x'01' as c, 9e999 as d",
    ]);
    assert.equal(code, 0);
    const rows = '[[3,-9007199254740993,{"type":"Buffer","base64":"AQ=="},9e999]]';
    assert.ok(
      stdout.includes(`"value":[{"columns":["add(1, 2)","b","c","d"],"rows":${rows},"changes":0}]`),
      stdout,
    );
  });

  it('prints a table, CSV or Markdown, from text, a file or standard input', async () => {
    const sql =
      "create table t (a, b); insert into t values (1, null), (22, '=1' || char(27) || '[2J'); select * from t";
    const [table, csv, markdown] = await Promise.all([
      cli.run(['sql', sql]),
      cli.run(['sql', '--format', 'csv'], { input: "select 1 as a, '=1' as b; select 2 as c where 0" }),
      cli.run(['sql', '查 询.sql', '--format', 'markdown']),
    ]);
    assert.equal(table.stdout, '2 rows changed\n\na   b\n-   -\n1   NULL\n22  =1\n(2 rows)\n');
    assert.equal(csv.stdout, "a,b\n1,'=1\n\nc\n");
    assert.match(markdown.stdout, /^\| a \|\n.*\n\| 中 \|\n$/);
  });

  it('runs a notebook from its own folder, and stops at the statement that fails', async () => {
    const { document, code, stderr } = await cli.json(['sql', 'books/report.sqlnb']);
    assert.equal(code, 1);
    assert.deepEqual(document.error.location, {
      file: path.join(root, 'books/report.sqlnb'),
      line: 9,
      column: 3,
    });
    assert.deepEqual(document.value.at(-1).rows, [[2]]);
    assert.match(stderr, /Imported 1 row as r/);
    assert.ok(fs.existsSync(path.join(root, 'books/own.db')));

    const other = await cli.run(['sql', 'books/report.sqlnb', '--db', 'other.db']);
    assert.match(other.stderr, /no such column: nope\n.*report.sqlnb:9:3/);
    assert.ok(fs.existsSync(path.join(root, 'other.db')));
  });

  it('imports for one command, or for good where there is no SQL', async () => {
    const flags = ['--db', 'kept.db', '--import', 'books/rates.csv'];
    assert.deepEqual((await cli.json(['sql', 'select rate from rates', ...flags])).document.value[0].rows, [
      [2],
    ]);
    assert.equal(fs.existsSync(path.join(root, 'kept.db')), false);
    assert.equal((await cli.json(['sql', ...flags])).document.value[0].changes, 1);
    assert.equal((await cli.json(['sql', ...flags])).document.error.scriptCode, 'TABLE_EXISTS');
  });

  it('runs an action, named by its function, on the rows named', async () => {
    await cli.run(['sql', '--db', 'todo.db', 'create table t (done); insert into t values (0), (0), (1)']);
    const { document } = await cli.json([
      'action',
      'main',
      '--db',
      'todo.db',
      '--table',
      't',
      '--row',
      '1',
      '--row',
      '3',
    ]);
    assert.deepEqual(document.value, ['1', '3']);
    assert.equal(
      (await cli.run(['sql', '--db', 'todo.db', '--format', 'csv', 'select * from t'])).stdout,
      'done\n1\n0\n0\n',
    );
  });

  it('keeps a carriage return that is in quotes, and takes any other for the end of a line', async () => {
    const input = "-- it's a note\rselect hex('a\rb'), -- another\r\nhex('c\r\nd');\n";
    assert.deepEqual((await cli.json(['sql'], { input })).document.value[0].rows, [['610D62', '630A64']]);
  });

  it('takes SQL that opens with a comment, wherever the options stand', async () => {
    const csv = ['--format', 'csv'];
    const runs = await Promise.all([
      cli.run(['sql', '-- note\nselect 1 as a', ...csv]),
      cli.run(['sql', ...csv, '--note=x\r\nselect 1 as a']),
      cli.run(['sql', '--import', 'books/rates.csv', '-----\nselect rate - 1 as a from rates', ...csv]),
      cli.run(['sql', ...csv, '--', '--\nselect 1 as a']),
    ]);
    for (const { stdout, stderr } of runs) assert.equal(stdout, 'a\n1\n', stderr);
    assert.deepEqual((await cli.json(['sql', '-- note\nselect 2'])).document.value[0].rows, [[2]]);
    const mistyped = await cli.run(['sql', '-- note\nselect 1', '--fromat', 'csv']);
    assert.equal(mistyped.code, 2);
    assert.match(mistyped.stderr, /Unknown option '--fromat'/);
  });

  it('says that a mistyped database is not there, and names the nearest', async () => {
    assert.equal((await cli.run(['sql', '--db', 'shop.db', 'create table t (a)'])).stderr, '');
    const hintOf = async (...args) => (await cli.json(args)).document.error.hint;
    const empty = (file) => `There is no database ${path.join(root, file)}, so this ran on an empty one.`;
    const advice = `${empty('shpo.db')} Did you mean shop.db?`;
    assert.equal(await hintOf('sql', '--db', 'shpo.db', 'insert into t values (1)'), advice);
    assert.equal(
      await hintOf('sql', '--db', 'no/shop.db', 'select * from t'),
      `${empty('no/shop.db')} Its folder does not exist either. Check the path.`,
    );
    assert.doesNotMatch(await hintOf('sql', '--db', 'shop.db', 'select * from u'), /no database/);
    assert.equal(
      await hintOf('action', 'flip', '--db', 'shpo.db', '--table', 't', '--row', '1'),
      'Did you mean shop.db?',
    );
    const listed = await cli.run(['sql', '--db', 'shpo.db', 'select name from sqlite_schema']);
    assert.equal(listed.code, 0);
    assert.ok(listed.stderr.includes(advice), listed.stderr);
    assert.equal(fs.existsSync(path.join(root, 'shpo.db')), false);
  });

  it('ends a query when its reader leaves, but finishes SQL that writes', async () => {
    const counting = 'with recursive n(i) as (select 1 union all select i + 1 from n) select i from n';
    async function readFirstRows(sql) {
      const { child, ended } = cli.start([
        'sql',
        sql,
        '--db',
        'head.db',
        '--format',
        'csv',
        '--timeout',
        '20',
      ]);
      child.stdout.once('data', () => child.stdout.destroy());
      const { code, stderr } = await ended;
      assert.deepEqual([code, stderr], [0, '']);
    }
    await readFirstRows(`create table t (a); ${counting} limit 300000; insert into t values (7)`);
    const { document } = await cli.json(['sql', 'select a from t', '--db', 'head.db']);
    assert.deepEqual(document.value[0].rows, [[7]]);
    await readFirstRows(counting);
  });

  it('names what is missing', async () => {
    const [file, db, usage] = await Promise.all([
      cli.json(['sql', 'missing.sql']),
      cli.json(['action', 'flip', '--db', 'missing.db', '--table', 't', '--row', '1']),
      cli.json(['action', 'flip', '--db', 'todo.db']),
    ]);
    assert.deepEqual(
      [file.document.error.code, db.document.error.code, usage.code],
      ['NOT_FOUND', 'NOT_FOUND', 2],
    );
  });
});
