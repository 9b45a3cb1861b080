import assert from 'node:assert/strict';
import fc from 'fast-check';
import { readSource } from '../../src/formats/read';
import { readScript } from './setup';

const FILE = '/w/a.tool.js';
const source = (before, result, members = '', after = '') =>
  `${before}\nmodule.exports = { ${members} getSchema() { return ${result}; }, execute() {} };\n${after}`;

function schemaByRunning(text) {
  const module = { exports: {} };
  new Function('module', 'exports', text)(module, module.exports);
  return JSON.parse(JSON.stringify(module.exports.getSchema()));
}

const S = `const S = { title: 'old', required: ['a'], properties: { a: { type: 'string' } } };`;

describe('static evaluation', () => {
  const readable = [
    ['const N = 2, U = `k${N}`;', "{ title: U + 'B' + N, maximum: 2 ** 10 * -N, [U]: !0, gone: undefined }"],
    [
      `const A = ['a']; const B = { x: 1, y: 1 };`,
      `{ enum: [...A, 'b'], ...B, y: 2, n: A.length, first: A[0] }`,
    ],
    [
      `const U = { m: 1, ft: 3 }; const { ft } = U;`,
      `{ enum: Object.keys(U), ft, t: [' a', 'b'].join('\\n').trim() }`,
    ],
    [`const text = (title, type = 'string') => ({ title, type });`, `{ a: text('A'), b: text('B', 'null') }`],
    ['', '{ a: this.part(), b: this.limit }', 'limit: 3, part() { const p = { n: this.limit }; return p; },'],
    [S, 'S', `check(p) { return S.required.includes(p) && S.required.map((n) => n) && JSON.stringify(S); },`],
    [S, 'S', 'other(S) { S.title = 1; { const S = {}; S.x = 1; } },'],
    [S, 'S', 'check() { const { required } = this.getSchema(); for (const name of required) use(name); },'],
  ];
  for (const parts of readable) {
    it(`agrees with running ${parts[1]} ${parts[2] ?? ''}`, () => {
      const text = source(...parts);
      assert.deepEqual(readScript(FILE, text).inputSchema, schemaByRunning(text));
    });
  }

  const changes = [
    `S.title = 'new';`,
    `S['ti' + 'tle'] = 'new';`,
    'delete S.properties.a;',
    `S.required.push('b');`,
    'S.required.length = 0;',
    `[S.title] = ['new'];`,
    'Object.assign(S.properties, { b: {} });',
    'const alias = S; alias.extra = 1;',
    'let alias; alias = S; alias.extra = 1;',
    'const { properties: { a } } = S; a.type = 1;',
    'const copy = { ...S }; copy.required.pop();',
    'const box = { S }; box.S.title = 1;',
    'const box = { S, go() { this.S.title = 1; } }; box.go();',
    'const box = { S }; box.go = function () { this.S.title = 1; }; box.go();',
    'function go() { this.S.title = 1; } ({ S, go }).go();',
    '[S].forEach((s) => { s.title = 1; });',
    'for (const s of [S]) s.title = 1;',
    'Object.values(S.properties).forEach((p) => { p.type = 1; });',
    'function change(s) { s.title = 1; } change(S);',
    'const get = () => S; get().title = 1;',
    'const get = () => S; const box = { fetch: get }; box.fetch().title = 1;',
    '(null || S).title = 1;',
    'class K { s = S; } new K().s.title = 1;',
    `eval('S.title = 1');`,
    'module.exports.getSchema().title = 1;',
    'module.exports.getSchema = () => ({});',
    'Object.assign(module.exports, { getSchema: () => ({}) });',
    'if (Date.now()) module.exports = { getSchema: () => ({}), execute() {} };',
  ];
  for (const change of changes) {
    it(`does not guess after ${change}`, () => {
      const text = source(S, 'S', '', change);
      const actual = schemaByRunning(text);
      assert.notDeepEqual(actual, schemaByRunning(source(S, 'S')));
      const { computed, inputSchema } = readScript(FILE, text);
      assert.deepEqual(inputSchema, computed.includes('schema') ? undefined : actual);
    });
  }

  for (const parts of [
    [`let T = 'a'; T = 'b';`, '{ title: T }'],
    ['if (flag) { var T = 1; }', '{ title: T }'],
    ['', '{ default: process.env.HOME }'],
    ['', '{ ...base, title: 1 }'],
    ['', '{ get title() { return 1; } }'],
    ['', 'this.pick()', 'pick() { if (x) return {}; return { a: 1 }; },'],
    ['', '{ n: this.n }', 'n: 1, init() { this.n++; },'],
    ['const A = { B }, B = { A };', 'A'],
    ['const f = () => [f(), f(), f(), f()];', '{ enum: f() }'],
    [
      `const c0 = [1];${Array.from({ length: 40 }, (_, n) => `const c${n + 1} = [c${n}, c${n}];`).join('')}`,
      '{ c40 }',
    ],
  ]) {
    it(`leaves ${parts[1]} to a guest`, () => {
      assert.deepEqual(readScript(FILE, source(...parts)).computed, ['schema']);
    });
  }

  it('doubts only the field that changes', () => {
    const text = `const M = { id: 'a', description: 'b' }; M.description += '!'; exports.getMetadata = () => M; exports.execute = f;`;
    const { name, description, computed } = readScript('/w/z.tool.js', text);
    assert.deepEqual([name, description, computed], ['a', '', ['metadata']]);
  });

  it('keeps the node of each key and value', () => {
    const text = source(`const T = 'int';`, `{ 'type': T }`);
    const { key, value } = readSource(FILE, text).outlines[0].schemas.input.fields.get('type');
    assert.deepEqual(
      [key, value.node].map(({ start, end }) => text.slice(start, end)),
      [`'type'`, `'int'`],
    );
  });

  it('reads any JSON back, and survives any cut of the text', () => {
    const property = fc.property(fc.jsonValue(), fc.nat(), (value, cut) => {
      const json = JSON.stringify({ default: value });
      fc.pre(!json.includes('__proto__'));
      const text = source('', json);
      assert.deepEqual(readScript(FILE, text).inputSchema, JSON.parse(json));
      assert.notEqual(readScript(FILE, text.slice(0, cut % text.length))?.error?.code, 'CRASHED');
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
