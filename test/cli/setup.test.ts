import assert from 'node:assert/strict';
import path from 'node:path';
import { readDotenv } from '../../src/frontends/cli/dotenv';
import { eidos } from '../run/setup';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';

const declaring = (...names) => ({
  environment: { type: 'object', properties: Object.fromEntries(names.map((name) => [name, {}])) },
});
const SHOW = 'export const main = () => [process.env.API_KEY, process.env.OTHER];';

describe('setting up every script at once', () => {
  it('grants what each declares, and goes on past one that cannot be granted', async () => {
    const root = makeFolder({
      'a.ts': eidos(SHOW, { name: 'a' }, { permissions: { write: ['missing/folder'] } }),
      'b.ts': eidos(SHOW, { name: 'b' }, { permissions: { net: ['b.example'] } }),
      'c.ts': eidos(SHOW, { name: 'c' }),
    });
    const cli = commandLine(root);
    assert.equal((await cli.run(['grant', '--all', '--allow-run'])).code, 2);
    const { code, document } = await cli.json(['grant', '--all', '--declared']);
    const names = (list) => list.map(({ name }) => name);
    assert.deepEqual([code, names(document.scripts), names(document.skipped)], [1, ['b'], ['a']]);
    assert.deepEqual((await cli.json(['grant', 'b'])).document.net, ['b.example']);
  });

  it('stores a variable for the scripts that declare it now', async () => {
    const root = makeFolder({
      'a.ts': eidos(SHOW, { name: 'a' }, declaring('API_KEY')),
      'b.ts': eidos(SHOW, { name: 'b' }),
    });
    const cli = commandLine(root);
    const { stdout } = await cli.run(['env', 'set', '--all', 'API_KEY'], { input: 'stored\n' });
    assert.equal(stdout, 'API_KEY is set for:\n  a  a.ts\n');
    writeFiles(root, { 'b.ts': eidos(SHOW, { name: 'b' }, declaring('API_KEY')) });
    assert.deepEqual((await cli.json(['run', 'a'])).document.value, ['stored', null]);
    assert.deepEqual((await cli.json(['run', 'b'])).document.value, [null, null]);
  });

  it('gives each script, also a called one, only its own part of a .env file', async () => {
    const caller = `export const main = async (_, context) =>
      [context.environment.getAll(), await context.api.callTool('b')];`;
    const root = makeFolder({
      '.env': 'API_KEY=first\nOTHER=second\nNODE_OPTIONS=--bad\n',
      'a.ts': eidos(caller, { name: 'a' }, declaring('API_KEY')),
      'b.ts': eidos(SHOW, { name: 'b' }, declaring('OTHER')),
    });
    const cli = commandLine(root);
    const { document } = await cli.json(['run', 'a', '--dotenv', '.env']);
    assert.deepEqual(document.value, [{ API_KEY: 'first' }, [null, 'second']]);
    assert.match((await cli.run(['run', 'a', '--dotenv', 'gone'])).stderr, /gone: there is no such file/);
  });

  it('reads a .env file as people save it', async () => {
    const text =
      '\ufeff# keys\r\nexport A=1\r\n  \r\nEMPTY=\r\nB="two # words"\r\n  # note\r\nC = 3 # why\r\nD="x\r\ny"';
    for (const encoding of ['utf8', 'utf16le']) {
      const file = path.join(makeFolder({ '.env': Buffer.from(text, encoding) }), '.env');
      const read = await readDotenv(file, new AbortController().signal);
      assert.deepEqual(read, { A: '1', B: 'two # words', C: '3', D: 'x\ny' });
    }
  });
});
