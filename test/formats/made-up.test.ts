import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import esbuild from 'esbuild';
import { FORMATS } from '../../src/formats';
import { GUEST_FORMATS } from '../../src/processes/guest/formats';
import { makeFolder } from '../support/folders';

const PROJECT = path.join(__dirname, '..', '..');
/** By table: the made-up descriptor's file and name. */
const ROWS = {
  [path.join(PROJECT, 'src/kinds/index.ts')]: ['kind.ts', 'riddle'],
  [path.join(PROJECT, 'src/formats/index.ts')]: ['format.ts', 'recipes'],
  [path.join(PROJECT, 'src/processes/guest/formats/index.ts')]: ['guest-format.ts', 'recipes'],
};

function withRow({ path: table }) {
  if (!ROWS[table]) return undefined;
  const [file, name] = ROWS[table];
  const text = fs
    .readFileSync(table, 'utf8')
    .replace(/(?<=const \w*(?:KINDS|FORMATS): .* = [[{])/, `${name}, `);
  const from = JSON.stringify(path.join(__dirname, 'made-up', file));
  return { contents: `import { ${name} } from ${from};\n${text}`, loader: 'ts' };
}

const recipe = (name, parameter, result) => `export const ${name} = {
  input: { type: 'object', properties: { ${parameter}: { type: 'number', description: 'How many.' } } },
  cook: (input) => ${result},
};\n`;

const FILES = {
  'kitchen.recipes.js':
    recipe('boil', 'eggs', 'input.eggs * 2') + recipe('toast', 'slices', 'input.slices ?? input.eggs'),
  'sphinx.js': `export const meta = { type: 'riddle', funcName: 'answer', riddle: { name: 'sphinx', question: 4 } };
export const answer = () => 'a person';`,
};

describe('a made-up kind and format, each from one file and one row', function () {
  this.timeout(120_000);
  let toolcrib;

  before(async () => {
    const [copy, cwd] = [makeFolder(), makeFolder(FILES)];
    await esbuild.build({
      absWorkingDir: PROJECT,
      entryPoints: {
        cli: 'src/frontends/cli/main.ts',
        'guest-script': 'src/processes/guest/script/main.ts',
        'schema-converters': 'src/processes/guest/schemas/converters.ts',
      },
      outdir: path.join(copy, 'dist'),
      bundle: true,
      platform: 'node',
      mainFields: ['module', 'main'],
      logLevel: 'error',
      plugins: [{ name: 'rows', setup: (build) => build.onLoad({ filter: /index\.ts$/ }, withRow) }],
    });
    const env = { ...process.env, TOOLCRIB_HOME: path.join(makeFolder(), 'home') };
    toolcrib = (...args) => {
      const command = [path.join(copy, 'dist', 'cli.js'), ...args, '--json'];
      const { stdout, stderr } = spawnSync(process.execPath, command, { cwd, env, encoding: 'utf8' });
      assert.ok(stdout, stderr);
      return JSON.parse(stdout);
    };
  });

  it('are listed, with two scripts in one file', () => {
    assert.deepEqual(
      toolcrib('list').scripts.map(({ name, kind, format }) => `${name} ${kind} ${format}`),
      ['boil tool recipes', 'sphinx riddle eidos', 'toast tool recipes'],
    );
  });

  it('are checked, each script against its own schema', () => {
    assert.deepEqual(
      toolcrib('check').findings.map(({ file, line, code }) => `${file}:${line} ${code}`),
      ['kitchen.recipes.js:7 unknown-param', 'sphinx.js:1 invalid-meta'],
    );
  });

  it('run in a guest, by name or by file and export', () => {
    assert.equal(toolcrib('run', 'sphinx').value, 'a person');
    assert.equal(toolcrib('run', 'boil', '--params', '{"eggs":3}').value, 6);
    assert.equal(toolcrib('run', 'kitchen.recipes.js#toast', '--params', '{"slices":5}').value, 5);
    assert.equal(toolcrib('run', 'kitchen.recipes.js').error.code, 'AMBIGUOUS_NAME');
  });
});

describe('the tables of formats', () => {
  it('have the same rows on the host and in the guest', () => {
    // A server is a program of its own, which no guest loads as a script.
    assert.deepEqual(
      [...Object.keys(GUEST_FORMATS), 'server'].sort(),
      FORMATS.map(({ name }) => name).sort(),
    );
  });
});
