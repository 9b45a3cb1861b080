import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { action, script } from '../sql/setup';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';

const manual = fs.readFileSync(path.join(__dirname, '..', '..', 'docs', 'table-scripts.md'), 'utf8');
const [stock, reorder, cents] = [...manual.matchAll(/^```ts\n(.*?)^```$/gms)].map(([, code]) => code);
const cases = (...list) =>
  JSON.stringify({ version: 1, cases: list.map((item, at) => ({ name: `${at}`, ...item })) });

describe('scripts for tables, on the command line', function () {
  this.timeout(120_000);

  it('have templates with no finding, which run, and findings for a wrong section', async () => {
    const root = makeFolder();
    const cli = commandLine(root);
    for (const kind of ['validator', 'event', 'field', 'trigger'])
      await cli.json(['new', kind, `my_${kind}`]);
    assert.deepEqual((await cli.json(['check'])).document, { findings: [] });
    writeFiles(root, {
      'scripts/my_validator.cases.json': cases({
        params: { row: { title: '' } },
        expect: { value: { title: 'A note needs a title.' } },
      }),
      'scripts/my_event.cases.json': cases({ params: { row: {} }, expect: { value: null } }),
      'scripts/my_field.cases.json': cases({
        params: { text: '12.5' },
        expect: { value: { value: 1250, text: '12.50' } },
      }),
      'scripts/my_trigger.cases.json': cases({ params: { at: 'noon' }, expect: { value: 'Fired at noon' } }),
      'reorder.ts': reorder,
      'reorder.cases.json': cases({
        before: { reorders: [{ code: 'a' }] },
        params: { op: 'update', row: { code: 'b', count: 0 }, old: { count: 1 } },
        expect: { match: { after: { reorders: [{ code: 'a' }, { code: 'b' }] } } },
      }),
    });
    const tested = await cli.json(['test']);
    assert.equal(tested.document.passed, 5, tested.stdout);

    const wrong = [
      ['validator', {}, /^table is missing/],
      ['validator', { table: 't', databse: 'a.db' }, /Did you mean "database"/],
      ['event', { table: 't', on: ['create'] }, /^on must be a list of any of "insert"/],
      ['trigger', {}, /needs one of cron and files\./],
      ['trigger', { cron: '* * * * *', files: '*' }, /not both/],
      ['trigger', { cron: '61 * * * *' }, /^cron is no schedule/],
      ['trigger', { files: '../*' }, /inside the workspace/],
      ['field', {}, /^A field type cannot be async/],
    ];
    const code = (type) => `export const main = ${type === 'field' ? 'async ' : ''}() => true;`;
    const files = wrong.map(([type, section], at) => [
      `${at}.js`,
      script(type, { name: `n${at}`, ...section }, code(type)),
    ]);
    const { findings } = (await commandLine(makeFolder(Object.fromEntries(files))).json(['check'])).document;
    assert.deepEqual(
      findings.map(({ file }) => file),
      files.map(([file]) => file),
    );
    findings.forEach(({ message }, at) => assert.match(message, wrong[at][2]));
  });

  it('work as the manual shows them', async () => {
    const root = makeFolder({
      'cents.ts': cents,
      'reorder.ts': reorder,
      'sell.js': action('sell', 'await table.rows.update(ctx.rowId, { count: 0 });'),
    });
    const cli = commandLine(root);
    const sql = (text, ...flags) => cli.run(['sql', text, '--db', 'shop.db', ...flags]);
    const setUp = `create table items (code text primary key, count, price cents); create table reorders (code);
      insert into items values ('a', 2, 1250), ('b', -1, null); select price from items`;
    assert.match((await sql(setUp)).stdout, /^12\.50\nNULL$/m);
    assert.match((await sql('select price from items', '--format', 'csv')).stdout, /^1250\r?$/m);
    assert.match((await sql('select price from items', '--json')).stdout, /\[\[1250\]/);

    writeFiles(root, { 'stock.ts': stock });
    const validated = await cli.run(['validate', '--db', 'shop.db']);
    assert.equal(validated.code, 1);
    assert.match(
      validated.stdout,
      /^items +b +stock +count: It cannot be negative\.\n\nstock refuses 1 of 2 rows of items\.$/m,
    );
    assert.match((await sql("update items set code = 'c' where code = 'a'")).stderr, /A code never changes/);
    const sell = ['action', 'sell', '--db', 'shop.db', '--table', 'items'];
    assert.deepEqual(
      [(await cli.run(sell)).code, (await cli.run([...sell, '--where', 'count <> 0'])).code],
      [2, 0],
    );
    assert.match((await sql('select code from reorders', '--json')).stdout, /"rows":\[\["a"\]\]/);
    assert.equal((await cli.run(['validate', '--db', 'shop.db'])).code, 0);
  });
});
