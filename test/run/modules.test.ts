import assert from 'node:assert/strict';
import { writeFiles } from '../support/folders';
import { startRegistry } from '../support/registry';
import { assertFails, eidos, members, tool, useWorkspace } from './setup';

const release = (name, files, manifest = {}, version = '1.0.0') => ({ name, version, files, manifest });
const ESM = { type: 'module', exports: './index.js' };
const PACKAGES = [
  release('plain', { 'index.js': 'exports.version = 1;', 'lib/deep.js': 'module.exports = () => "deep";' }),
  release('plain', { 'index.js': 'exports.version = 2;' }, {}, '2.0.0'),
  release('@crib/call', {
    'index.js': 'module.exports = (x) => x + 1; module.exports.twice = (x) => x * 2;',
  }),
  release(
    'dual',
    { 'a.cjs': 'exports.name = "dual";', 'a.mjs': 'export const name = "dual";' },
    { exports: { require: './a.cjs', import: './a.mjs' } },
  ),
  release(
    'paint',
    {
      'index.js':
        'class P { #c = "b"; blue(x) { return this.#c + x; } } export default new P(); export const level = await 3;',
    },
    ESM,
  ),
  release(
    'shape',
    { 'index.js': 'export default class { #n = 4; sides() { return this.#n; } }' },
    { type: 'module', exports: { import: './index.js' } },
  ),
  release('counter', { 'index.js': 'export let count = 0; export const bump = () => ++count;' }, ESM),
];
const DEPENDENCIES = { plain: '1.0.0', '@crib/call': '*', dual: '*', paint: '*', shape: '*', counter: '*' };
const declaring = (dependencies) => `getDependencies() { return ${JSON.stringify(dependencies)}; }`;
const DECLARED = declaring(DEPENDENCIES);

describe('the module loader', () => {
  const world = useWorkspace();
  let registry, savedRegistry;
  before(async () => {
    registry = await startRegistry(PACKAGES);
    // `npm test` sets it, and it wins over any .npmrc.
    savedRegistry = process.env.npm_config_registry;
    process.env.npm_config_registry = registry.url;
  });
  after(() => {
    if (savedRegistry === undefined) delete process.env.npm_config_registry;
    else process.env.npm_config_registry = savedRegistry;
    return registry.close();
  });
  beforeEach(() => void writeFiles(world.root, { '.npmrc': `registry=${registry.url}\n` }));

  it('serves every habit through every loader', async () => {
    const habits = [
      ['plain', 'm.version', 1],
      ['plain', '(m.default || m).version', 1],
      ['plain/lib/deep', 'm()', 'deep'],
      ['@crib/call', '[m(1), m.twice(2), m.default(3)]', [2, 4, 4]],
      ['dual', 'm.name', 'dual'],
      ['paint', '[m.blue("!"), m.default.blue("?"), (({ level }) => level)(m)]', ['b!', 'b?', 3]],
      [
        'shape',
        '[new m().sides(), new m.default() instanceof m, new (class extends m {})().sides()]',
        [4, true, 4],
      ],
      ['counter', 'm.bump() === m.count', true],
      ['node:path', 'm.posix.join("a", "b")', 'a/b'],
      ['fs/promises', 'typeof m.default.readFile', 'function'],
    ];
    const loaders = ['loadModule', 'importModule', 'importx', 'this.api.importx', 'import'];
    const uses = (loader) => habits.map(([name, use]) => `((m) => ${use})(await ${loader}('${name}'))`);
    const value = await world.value(
      tool(`return [${loaders.map((loader) => `[${uses(loader)}]`)}];`, DECLARED),
    );
    assert.deepEqual(
      value,
      loaders.map(() => habits.map((habit) => habit[2])),
    );
  });

  it('requires CommonJS and dual packages, and says how to load an ES module', async () => {
    const body = `return params.name ? require(params.name) : [plain.version, require('dual').name, require('@crib/call')(1)];`;
    assert.deepEqual(await world.value(`const plain = require('plain');\n${tool(body, DECLARED)}`), [
      1,
      'dual',
      2,
    ]);
    for (const name of ['paint', 'shape', 'counter']) {
      const message = new RegExp(`ES Module.*await loadModule\\('${name}'\\)`);
      assertFails(await world.again({ name }), {
        code: 'TOOL_FAILED',
        scriptCode: 'ERR_REQUIRE_ESM',
        message,
      });
    }
    assertFails(await world.again({ name: 'absent' }), {
      scriptCode: 'MODULE_NOT_FOUND',
      hint: /Declare "absent"/,
    });
  });

  const imports = `import paint, { level } from 'paint'; import * as plain from 'plain'; import call from '@crib/call';
    import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);
    import { count, bump } from 'counter'; bump();
    const Shape = await import('shape');\n`;
  const used = `return [paint.blue(level), plain.version, call(1), require('dual').name, new Shape().sides(), count];`;
  for (const [file, code] of Object.entries({
    'main.tool.js': tool(used, DECLARED),
    'main.tool.mjs': `export default { ${members(used, DECLARED)} };`,
    'main.ts': eidos(`export function main(): unknown { ${used} }`, {}, { dependencies: DEPENDENCIES }),
  })) {
    it(`has static imports, top-level await and createRequire in ${file}`, async () => {
      assert.deepEqual(await world.value({ [file]: imports + code }), ['b3', 1, 2, 'dual', 4, 1]);
    });
  }

  it('follows the declaration as it changes', async () => {
    const run = (declared) => world.run(tool(`return require('plain').version;`, declaring(declared)));
    assert.equal((await run({ plain: '^1', fs: 'builtin' })).value, 1);
    assert.equal((await run(['plain@2'])).value, 2);
    assertFails(await run([]), { scriptCode: 'MODULE_NOT_FOUND' });
    assertFails(await run(['no-such']), { code: 'INSTALL_FAILED', message: /no-such/ });
  });

  it('asks for computed dependencies before any is there, and for the rest after', async () => {
    const more = `getDependencies() { return Object.fromEntries(['plain'].map((name) => [name, process.pid && '2'])); },
      getSchema() { return { type: 'object', properties: { n: { default: plain.version * 10 } } }; }`;
    assert.equal(await world.value(`const plain = require('plain');\n${tool('return params.n;', more)}`), 20);
  });

  // The script's top, its result, the other files, and the value.
  const local = {
    'TypeScript, by each spelling': [
      `import { a } from './a.js'; import b from './lib'; import type { T } from './gone';`,
      '[a, b]',
      {
        'a.ts': 'enum E { X = 5 } export const a: number = E.X;',
        'lib/index.ts': 'export default "b" as const;',
      },
      [5, 'b'],
    ],
    'JSON with a byte-order mark': [
      `import data from './d.json' with { type: 'json' };`,
      `[data, require('./d.json'), (await import('./d.json')).default]`,
      { 'd.json': '\uFEFF{"n":1}' },
      [{ n: 1 }, { n: 1 }, { n: 1 }],
    ],
    'several names from one export statement': [
      `import { a, b, c, set } from './a';`,
      '(set(), [a, b, c])',
      {
        'a.ts':
          'export let a: number = 1, { x: [b = 2] } = { x: [] }, c = a + b; export const set = () => (a = 9);',
      },
      [9, 2, 3],
    ],
    'a file once': [
      '',
      `require('./a') === (await loadModule('./a.js'))`,
      { 'a.js': 'module.exports = {};' },
      true,
    ],
    'a file with a top-level await': [
      `import { a } from './a.mjs';`,
      'a',
      { 'a.mjs': 'export const a = await 7;' },
      7,
    ],
    'a CommonJS cycle': [
      '',
      `require('./a').b`,
      {
        'a.js': `exports.a = 1; exports.b = require('./b');`,
        'b.js': `module.exports = require('./a').a + 1;`,
      },
      2,
    ],
    'an ES cycle': [
      `import { a } from './a';`,
      'a()',
      {
        'a.js': `import { b } from './b'; export const n = 3; export const a = () => b();`,
        'b.js': `import { n } from './a'; export const b = () => n;`,
      },
      3,
    ],
    'a cycle entered from both ends at once': [
      '',
      `(await Promise.all([import('./a'), import('./b')])).map((m) => m.f())`,
      {
        'a.js': `import 'node:os'; import { b } from './b'; export const a = 1, f = () => b;`,
        'b.js': `import { a } from './a'; export const b = 2, f = () => a;`,
      },
      [2, 1],
    ],
    'a file that imports the script back': [
      `import { a } from './a'; export const n = 6;`,
      'a()',
      { 'a.js': `import { n } from './main.tool'; export const a = () => n;` },
      6,
    ],
    'defaults and `require` in shorthand properties': [
      `const { url = import.meta.url, os = await import('node:os') } = {}; const require = 5;`,
      `[typeof url, typeof os.EOL, { require }]`,
      {},
      ['string', 'string', { require: 5 }],
    ],
    'its own place': [
      `import { fileURLToPath } from 'node:url';`,
      `[fileURLToPath(import.meta.url) === __filename, import.meta.dirname === process.cwd(), __dirname === process.cwd()]`,
      {},
      [true, true, true],
    ],
    "the workspace's own packages": [
      `import own from 'own';`,
      'own',
      {
        'node_modules/own/package.json': JSON.stringify(ESM),
        'node_modules/own/index.js': 'export default 8;',
      },
      8,
    ],
  };
  for (const [name, [top, result, files, expected]] of Object.entries(local)) {
    it(`loads ${name}`, async () => {
      const main = `${top}\nexport default { ${members(`return ${result};`)} };`;
      assert.deepEqual(await world.value({ 'main.tool.ts': main, ...files }), expected);
    });
  }
});
