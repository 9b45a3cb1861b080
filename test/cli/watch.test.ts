import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { eventually } from '../editor/support/until';
import { script } from '../sql/setup';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';

const trigger = (name, section, body) =>
  script('trigger', { name, ...section }, `export async function main(input) {\n${body} }`);

describe('toolcrib watch', function () {
  this.timeout(120_000);
  let started;
  afterEach(async () => {
    started.child.kill('SIGINT');
    await started.ended;
  });
  const runs = (name) =>
    started.printed.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter(({ trigger }) => trigger === name);
  const said = (text) => eventually(() => assert.match(started.printed.stderr, text));

  it('fires for the files of a glob, with callTool, and logs each run', async () => {
    const root = makeFolder({
      'old.csv': '',
      'loud.js': script(
        'tool',
        { name: 'loud', description: 'A test.' },
        'export const main = ({ file }) => file.toUpperCase();',
      ),
      'inbox.js': trigger('inbox', { files: 'in/box/*.csv' }, "return callTool('loud', input);"),
    });
    const cli = commandLine(root);
    started = cli.start(['watch', '--json']);
    await said(/watching inbox/);
    const file = path.join(root, 'in', 'box', 'a.csv');
    const steps = [
      () => writeFiles(root, { 'in/box/a.csv': '1', 'in/box/b.txt': '', 'in/c.csv': '' }),
      () => fs.appendFileSync(file, '2'),
      () => fs.rmSync(file),
    ];
    for (const [at, step] of steps.entries()) {
      step();
      await eventually(() => assert.equal(runs('inbox').length, at + 1));
    }
    assert.deepEqual(
      runs('inbox').map(({ input, outcome }) => [input, outcome.value]),
      ['add', 'change', 'delete'].map((change) => [{ file: 'in/box/a.csv', change }, 'IN/BOX/A.CSV']),
    );
    started.child.kill('SIGINT');
    await started.ended;
    assert.equal((await cli.run(['calls', '--json'])).stdout.match(/"source": ?"trigger"/g).length, 3);
  });

  it('fires on a schedule without overlap, goes on after failures, and follows changed scripts', async () => {
    const slow =
      'const start = Date.now(); await new Promise((resolve) => setTimeout(resolve, 1200)); return [start, Date.now()];';
    const root = makeFolder({
      'slow.js': trigger('slow', { cron: '* * * * * *' }, slow),
      'endless.js': trigger(
        'endless',
        { cron: '* * * * * *' },
        'await new Promise(() => setInterval(() => {}, 1000));',
      ),
      'bad.js': trigger('bad', { cron: '* * * * * *' }, 'return );'),
    });
    const cli = commandLine(root);
    await cli.run(['grant', 'endless', '--timeout', '1']);
    started = cli.start(['watch', '--json']);
    await said(/bad cannot fire.*bad\.js:3/);
    writeFiles(root, { 'bad.js': trigger('bad', { cron: '* * * * * *' }, "\nthrow new Error('no');") });
    await eventually(() => assert.ok(['slow', 'bad', 'endless'].every((name) => runs(name).length >= 2)));
    const [first, second] = runs('slow');
    assert.ok(first.outcome.value[1] <= second.outcome.value[0]);
    assert.ok(Date.parse(second.input.at) - Date.parse(first.input.at) >= 2000);
    const failures = ['bad', 'endless'].map((name) => runs(name)[1].outcome.error);
    assert.deepEqual(
      failures.map(({ code, location }) => [code, location.line]),
      [
        ['TOOL_FAILED', 4],
        ['TIMEOUT', 1],
      ],
    );
  });
});
