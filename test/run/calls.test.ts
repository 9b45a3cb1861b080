import assert from 'node:assert/strict';
import path from 'node:path';
import { openWorkspace } from '../../src/frontends/library';
import { assertFails, eidos, members, tool, useWorkspace, valueOf } from './setup';

describe('a call', () => {
  const world = useWorkspace();

  const BODY = 'return this.helper() + this.api.getInfo().id;';
  const OBJECT = `{ ${members(BODY, 'helper: () => "hi "')} }`;
  const CLASS = `class Tool { #word = 'hi '; getMetadata() { return {}; } helper() { return this.#word; } execute() { ${BODY} } }`;
  for (const [form, extension, code] of [
    ['module.exports', 'cjs', `\uFEFF#!/usr/bin/env node\r\nmodule.exports = ${OBJECT};\r\n`],
    ['a default export', 'js', `export default ${OBJECT};`],
    ['an object declared first', 'ts', `const tool: object = ${OBJECT}; export { tool as default };`],
    ['a named object', 'mjs', `export const tool = ${OBJECT};`],
    ['a frozen object', 'js', `module.exports = Object.freeze(${OBJECT});`],
    [
      'named exports',
      'mjs',
      `export const getMetadata = () => ({}), helper = () => 'hi '; export function execute() { ${BODY} }`,
    ],
    ['a class', 'js', `export default ${CLASS}`],
    ['an instance', 'js', `${CLASS} module.exports = new Tool();`],
  ]) {
    it(`runs ${form}`, async () =>
      assert.equal(await world.value({ [`工具 a/main.tool.${extension}`]: code }), 'hi main'));
  }

  it('applies defaults, then the schema, then validate()', async () => {
    const more = `getSchema() { return { type: 'object', properties: { n: { type: 'number', default: 2 } }, required: ['n'] }; },
      async validate({ n }) { return n === 0 ? false : { valid: n > 0, errors: ['n is negative'] }; }`;
    assert.deepEqual(await world.value(tool('return params;', more)), { n: 2 });
    for (const [n, message] of [
      ['x', /n .*number/],
      [0, /validate\(\)/],
      [-1, /n is negative/],
    ]) {
      assertFails(await world.again({ n }), { code: 'INVALID_PARAMS', message });
    }
  });

  it('gives each result its JSON form', async () => {
    const forms = [
      ['undefined', null],
      ['{ success: true, data: 0 }', { success: true, data: 0 }],
      [
        '[1n, NaN, new Date(0), new Set([1]), new Map([["a", 1]])]',
        ['1', null, '1970-01-01T00:00:00.000Z', [1], { a: 1 }],
      ],
      ['new DataView(Uint8Array.of(0, 104, 105).buffer, 1)', { type: 'Buffer', base64: 'aGk=' }],
      ['[Object(3), Object("ab"), Object(false)]', [3, 'ab', false]],
      ['Buffer.from("hi")', { type: 'Buffer', base64: 'aGk=' }],
    ];
    const cycle = tool(`const a = {}; a.self = a; return [${forms.map(([code]) => code)}, a][params.index];`);
    assertFails(await world.run(cycle, { index: forms.length }), { code: 'INVALID_RESULT', message: /self/ });
    for (const [index, [, expected]] of forms.entries())
      assert.deepEqual(valueOf(await world.again({ index })), expected);
  });

  it('explains each kind of failure', async () => {
    const more = `getBusinessErrors: () => [{ code: 'QUOTA', match: /quota/g, solution: 'Wait.' }, { code: 'GONE', match: 'gone', solution: 'Look.' }],
      getBridges: () => ({ db: { real() { throw new Error('quota of db'); } } }),
      getBridgeErrors: () => ({ db: [{ code: 'DB', match: /of db/, solution: 'Pay.' }] })`;
    const failures = [
      ['throw "text"', { message: 'text' }],
      ['throw new Error("over quota")', { scriptCode: 'QUOTA', hint: 'Wait.' }],
      ['return { success: false, error: "quota" }', { scriptCode: 'QUOTA' }],
      ['return { success: false, message: "it is gone" }', { scriptCode: 'GONE', hint: 'Look.' }],
      [
        'return { success: false, error: { message: "no", code: "E1" }, suggestion: "Ask." }',
        { message: 'no', scriptCode: 'E1', hint: 'Ask.' },
      ],
      ['await this.api.bridge.execute("db")', { scriptCode: 'DB', hint: 'Pay.' }],
      ['await new Promise(() => setTimeout(() => { throw new Error("late"); }))', { message: 'late' }],
    ];
    await world.value(
      tool(failures.map(([code], index) => `if (params.index === ${index}) ${code};`).join('\n'), more),
    );
    for (const [index, [code, expected]] of failures.entries()) {
      const outcome = await world.again({ index });
      assertFails(outcome, { code: 'TOOL_FAILED', ...expected });
      assert.equal(outcome.value?.success, code.startsWith('return') ? false : undefined);
    }
  });

  it('runs init() once, and cleanup() on closing', async () => {
    const more = `async init() { await null; this.inits = (this.inits ?? 0) + 1; }, cleanup() { this.api.storage.setItem('clean', true); }`;
    await world.value(tool(`return [this.inits, this.api.storage.getItem('clean')];`, more));
    assert.deepEqual(valueOf(await world.again()), [1, null]);
    await world.crib.close();
    world.crib = await openWorkspace(world.root, { home: world.home });
    assert.deepEqual(valueOf(await world.again()), [1, true]);
  });

  const inputJSONSchema = {
    type: 'object',
    properties: { a: { type: 'number' }, b: { type: 'number', default: 1 } },
  };
  for (const [binding, code] of [
    ['by name where annotated', 'export function main(b: number, a: number) { return a - b; }'],
    ['by name where unexported', 'function main(a, b) { return a - b; }'],
    ['one destructured object', 'export const main = async ({ a, b }: any) => a - b;'],
    ['one object where exported and unannotated', 'export function main(a) { return a.a - a.b; }'],
  ]) {
    it(`binds Eidos input ${binding}`, async () =>
      assert.equal(await world.value({ 'main.ts': eidos(code, { inputJSONSchema }) }, { a: 5 }), 4));
  }

  it('keeps a result that breaks its output schema', async () => {
    const outcome = await world.run({
      'main.ts': eidos('export const main = () => 1;', { outputJSONSchema: { type: 'string' } }),
    });
    assertFails(outcome, { code: 'INVALID_RESULT' });
    assert.equal(outcome.value, 1);
  });

  // The fault is in the last file, at the first occurrence of the marker.
  for (const [name, code, marker, files] of [
    ['on the first line', 'TOOL_FAILED', 'new Error', { 'main.tool.js': tool('throw new Error("x");') }],
    [
      'in init()',
      'TOOL_FAILED',
      'new Error',
      { 'main.tool.js': tool('', '\ninit() { throw new Error("x"); }') },
    ],
    [
      'in TypeScript',
      'TOOL_FAILED',
      'new Error',
      { 'main.ts': eidos('type A = 1;\r\nexport function main(a: A): never { throw new Error("x"); }') },
    ],
    [
      'at the top level',
      'INVALID_SCRIPT',
      'new Error',
      { 'main.tool.js': `${tool('')}\n  throw new Error("x");` },
    ],
    [
      'in an imported file',
      'TOOL_FAILED',
      'new Error',
      {
        'main.tool.js': tool('require("./a").f();'),
        'a.ts': 'export const f = (a?: string) => { throw new Error(a); };',
      },
    ],
    [
      'in the syntax of an imported file',
      'INVALID_SCRIPT',
      ';',
      { 'main.tool.js': `import './a';${tool('')}`, 'a.js': '\nconst a = ;' },
    ],
  ]) {
    it(`locates an error ${name}`, async () => {
      const [file, text] = Object.entries(files).at(-1);
      const lines = text.slice(0, text.indexOf(marker)).split('\n');
      const location = {
        file: path.join(world.root, file),
        line: lines.length,
        column: lines.at(-1).length + 1,
      };
      assertFails(await world.run(files), { code, location });
    });
  }
});
