import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { CASING_PACKAGE, toolSource } from '../editor/support/tools';
import { configOf } from '../servers/setup';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';
import { startRegistry } from '../support/registry';

const COUNT = `const n = (this.api.storage.getItem('n') ?? 0) + 1; this.api.storage.setItem('n', n);
  return [n, (await loadModule('title-casing'))(process.env.WORD)];`;

describe("a script's state on the command line", () => {
  it('follows `move`, with its installed packages', async () => {
    const registry = await startRegistry([CASING_PACKAGE]);
    const root = makeFolder({
      '.npmrc': `registry=${registry.url}\n`,
      'count.tool.js': toolSource('count', COUNT, { dependencies: { 'title-casing': '^1.0.0' } }),
    });
    const cli = commandLine(root);
    await cli.run(['env', 'set', 'count', 'WORD'], { input: 'hi' });
    const first = await cli.json(['run', 'count']).finally(() => registry.close());
    assert.deepEqual(first.document.value, [1, 'Hi'], first.stdout);
    assert.deepEqual((await cli.json(['move', 'count', 'lib/'])).document, {
      moved: [{ from: 'count.tool.js', to: path.join('lib', 'count.tool.js') }],
    });
    assert.deepEqual((await cli.json(['prune'])).document, { removed: [], orphaned: [], forgotten: [] });
    assert.deepEqual((await cli.json(['run', 'count'])).document.value, [2, 'Hi']);
  });

  it('follows `move` for tools that only asking finds', async () => {
    const cases = (value) =>
      JSON.stringify({ version: 1, cases: [{ name: 'gives', params: {}, expect: { value } }] });
    const root = makeFolder({
      'make.js': `export const make = (n) => ({ description: 'Gives.', inputSchema: { type: 'object' }, execute: () => n });`,
      'made.js': `import { make } from './make.js'; export const one = make(1), two = make(2);`,
      'made.one.cases.json': cases(1),
      'made.two.cases.json': cases(2),
      'made.other.tool.js': toolSource('other', 'return 3;'),
      'made.other.tool.cases.json': cases(3),
    });
    const cli = commandLine(root);
    await cli.run(['describe', 'made.js']);
    assert.deepEqual(
      (await cli.json(['move', 'made.js', 'built.js'])).document.moved.map(({ to }) => to),
      ['built.js', 'built.one.cases.json', 'built.two.cases.json'],
    );
    assert.deepEqual(
      (await cli.json(['test'])).document.cases.map(({ ok }) => ok),
      [true, true, true],
    );
  });

  it('is listed by `prune` once its server is swapped or removed, but not while toolcrib.json is broken', async () => {
    const root = makeFolder(configOf({ kept: { command: 'a' }, swapped: { package: 'old@1' } }));
    const cli = commandLine(root);
    for (const name of ['kept', 'swapped']) await cli.run(['grant', name, '--allow-run']);
    const orphaned = async (files) =>
      writeFiles(root, files) && (await cli.json(['prune'])).document.orphaned;
    const old = [`${path.join(root, 'toolcrib.json')}#swapped (old)`];
    assert.deepEqual(await orphaned({ 'toolcrib.json': '{ "servers": ' }), []);
    assert.deepEqual(
      await orphaned(configOf({ kept: { command: 'a' }, swapped: { package: 'new@1' } })),
      old,
    );
    assert.equal((await cli.json(['grant', 'swapped'])).document.run, false);
    assert.deepEqual(await orphaned(configOf({ kept: { command: 'a' } })), old);
    assert.deepEqual((await cli.json(['prune', '--state', '--yes'])).document.forgotten, old);
    assert.equal((await cli.json(['grant', 'kept'])).document.run, true);
  });

  it('stays, with the reason, for a server and for a name that two scripts have', async () => {
    const twin = toolSource('twin', 'return 1;');
    const files = { 'server.js': '', 'a/twin.tool.js': twin, 'b/twin.tool.js': twin };
    const cli = commandLine(makeFolder({ ...configOf({ mine: { file: 'server.js' } }), ...files }));
    assert.match((await cli.run(['move', 'server.js', 'main.js'])).stderr, /belongs to an MCP server/);
    assert.match((await cli.run(['move', 'twin', 'c/'])).stderr, /2 scripts are named "twin"/);
  });

  it('outlives its file until `prune --state --yes`, and is not inherited by `new`', async () => {
    const root = makeFolder();
    const cli = commandLine(root);
    const file = path.join(root, 'scripts', 'greet.ts');
    async function createGrantAndDelete() {
      await cli.run(['new', 'eidos-tool', 'greet']);
      assert.equal((await cli.json(['grant', 'greet'])).document.run, false);
      await cli.run(['grant', 'greet', '--allow-run']);
      fs.rmSync(file);
    }
    await createGrantAndDelete();
    await createGrantAndDelete();
    assert.equal((await cli.run(['prune', '--yes'])).code, 2);
    assert.deepEqual((await cli.json(['prune', '--all', '--state'])).document.orphaned, [file]);
    assert.deepEqual((await cli.json(['prune', '--state', '--yes'])).document.forgotten, [file]);
    assert.deepEqual(fs.readdirSync(path.join(cli.home, 'state')), []);
  });
});
