import assert from 'node:assert/strict';
import path from 'node:path';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';

describe('the examples, with their real packages', function () {
  this.timeout(180_000);
  const cli = commandLine(path.join(__dirname, '..', '..', 'examples'));

  async function valueOf(name, params, ...flags) {
    const { document } = await cli.json(['run', name, '--params', JSON.stringify(params), ...flags]);
    assert.deepEqual([document.error, document.denied], [undefined, undefined]);
    return document.value;
  }

  it('are these', async () => {
    assert.deepEqual(
      (await cli.json(['list'])).document.scripts.map(({ name, format }) => `${name} ${format}`),
      [
        'csv-profile promptx',
        'explain-cron eidos',
        'Extend by a week eidos',
        'fair-fee eidos',
        'median eidos',
        'money eidos',
        'note-fee-change eidos',
        'reminder eidos',
        'slugify promptx',
        'text-diff eidos',
        'workdays eidos',
      ],
    );
  });

  it('slugify', async () => {
    const text = 'Crème Brûlée & Coffee';
    assert.deepEqual(await valueOf('slugify', { text }), {
      success: true,
      data: { slug: 'creme-brulee-and-coffee' },
    });
    assert.equal(
      (await valueOf('slugify', { text, separator: '_', maxLength: 14 })).data.slug,
      'creme_brulee',
    );
    assert.match(
      (await cli.run(['run', 'slugify', '--params', '{"text":"?!"}'])).stderr,
      /TOOL_FAILED[^]*romanise/,
    );
  });

  it('csv-profile, once it is granted what it declares', async () => {
    assert.equal((await cli.json(['run', 'csv-profile'])).document.error.code, 'PERMISSION_DENIED');
    await cli.run(['grant', 'csv-profile', '--declared']);
    const { document, stderr } = await cli.json(['run', 'csv-profile', '--params', '{"top":1}']);
    const { rows, columns } = document.value.data;
    assert.equal(rows, 6);
    assert.deepEqual(columns[0].commonest, [{ value: 'Harbour', count: 3 }]);
    assert.deepEqual(columns[2], { name: 'rain_mm', type: 'number', empty: 1, min: 39, max: 130, mean: 72 });
    assert.match(stderr, /\[4\/4\] Column note/);
  });

  it('csv-profile, on a file as a spreadsheet saves it', async () => {
    const folder = makeFolder({
      'a.csv': Buffer.from('\uFEFFtown;size\r\nKöln;2\r\nGraz;4\r\n;\r\n', 'utf16le'),
    });
    const { data } = await valueOf(
      'csv-profile',
      { file: path.join(folder, 'a.csv') },
      '--allow-read',
      folder,
    );
    assert.deepEqual([data.rows, data.columns[0].commonest[0].value, data.columns[1].mean], [2, 'Köln', 3]);
  });

  it('text-diff', async () => {
    const { added, removed, patch } = await valueOf('text-diff', { before: 'a\nb\n', after: 'a\nc\nd\n' });
    assert.deepEqual([added, removed], [2, 1]);
    assert.ok(patch.endsWith('@@ -1,2 +1,3 @@\n a\n-b\n+c\n+d\n'), patch);
  });

  it('explain-cron', async () => {
    const params = {
      schedule: '30 9 * * 1-5',
      timeZone: 'Europe/Berlin',
      after: '2024-03-29T00:00:00Z',
      count: 2,
    };
    assert.deepEqual(await valueOf('explain-cron', params), {
      meaning: 'At 09:30, Monday through Friday',
      // The clocks go forward between the two.
      next: ['2024-03-29T08:30:00.000Z', '2024-04-01T07:30:00.000Z'],
    });
  });
});
