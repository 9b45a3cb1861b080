import assert from 'node:assert/strict';
import iconv from 'iconv-lite';
import { openWorkspace } from '../../src/frontends/library';
import { directivesOf, optionsText } from '../../src/sql/notebook-text';
import { Workspace } from '../../src/workspace';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { rowsOf, valueOf } from '../sql/setup';

const CHOICES = {
  encoding: 'windows-1250',
  header: 2,
  decimal: ',' as const,
  text: ['post code'],
  dates: 'dmy' as const,
};
const ROWS = [['Łódź', 1.25, '90001', '2024-04-03']];
const FILES = {
  'towns.csv': iconv.encode('a;b;c;d\ntown;size;post code;since\nŁódź;1,250;90001;03/04/2024\n', 'win1250'),
  'other.csv': 'n,big\n1,9e999\n',
  'towns.sqlnb': `-- import: towns.csv as t${optionsText(CHOICES)}\nselect * from t;\n`,
  'wrong.sqlnb': '-- import: other.csv --dates ymd\nselect 1;\n',
};
const FLAGS = [
  '--encoding',
  'windows-1250',
  '--header',
  '2',
  '--decimal',
  ',',
  '--text',
  'post code',
  '--dates',
  'dmy',
];

describe("an import's choices", () => {
  it('hold on the command line, for a temp table and a lasting one', async () => {
    const cli = commandLine(makeFolder(FILES));
    const rows = async (...args) => (await cli.json(['sql', ...args])).document.value[0].rows;
    assert.deepEqual(await rows('select * from towns', '--import', 'towns.csv', ...FLAGS), ROWS);
    await rows('--db', 'a.db', '--import', 'towns.csv', ...FLAGS);
    assert.deepEqual(await rows('select * from towns', '--db', 'a.db'), ROWS);
    const both = ['--import', 'towns.csv', '--import', 'other.csv', '--text', 'n', '--decimal', '.'];
    assert.deepEqual(await rows('select n, big > 1e308 from other', ...both), [['1', 1]]);
    const unused = await cli.run(['sql', 'select 1', '--dates', 'auto']);
    assert.deepEqual([unused.code, /--dates needs an --import/.test(unused.stderr)], [2, true]);
  });

  it("hold on a notebook's line", async () => {
    const cli = commandLine(makeFolder(FILES));
    assert.deepEqual((await cli.json(['sql', 'towns.sqlnb'])).document.value[0].rows, ROWS);
    assert.match((await cli.json(['sql', 'wrong.sqlnb'])).document.error.message, /dates cannot be "ymd"/);
  });

  it('are told from the path and the name on that line', () => {
    const importOf = (line) => directivesOf([{ kind: 'sql', text: `-- import: ${line}` }]).imports[0];
    assert.deepEqual(importOf('"a --text b.csv" --header=none as t'), {
      path: 'a --text b.csv',
      table: 't',
      header: 'none',
    });
    const text = ['x as y', 'say "hi"'];
    assert.deepEqual(importOf(`my file.csv${optionsText({ text })}`), { path: 'my file.csv', text });
  });

  it('hold in the library', async () => {
    const crib = await openWorkspace(makeFolder(FILES), { home: makeFolder() });
    const outcome = await crib
      .sql('select * from towns', { imports: [{ path: 'towns.csv', ...CHOICES }] })
      .finally(crib.close);
    assert.deepEqual(valueOf(outcome)[0].rows, ROWS);
  });
});

describe('an import that replaces a table', () => {
  it('says which constraints go', async () => {
    const workspace = new Workspace({ root: makeFolder(FILES), home: makeFolder() });
    try {
      const connection = (await workspace.sql()).connect({ db: 'a.db' });
      await rowsOf(
        connection,
        `create table Other (n integer primary key, "check" text, m int check (m in (1, 2)), unique (n, m)) strict;
         create unique index by_m on other (m); create trigger log after insert on other begin select 1; end`,
      );
      assert.equal(
        valueOf(await connection.import('other.csv', { replace: true })).detected.at(-1),
        "the replaced table's constraints are gone: n integer primary key, m int check (m in (1, 2)), " +
          'unique (n, m), strict, unique index "by_m", trigger "log"',
      );
    } finally {
      await workspace.close();
    }
  });
});
