import assert from 'node:assert/strict';
import { readScript, withReportedMetadata } from './setup';

const read = (text, file = '/w/stem.tool.js') => readScript(file, text);
const withMethods = (methods) => read(`module.exports = { ${methods}, execute() {} };`);
const METADATA = `getMetadata() { return { name: 'weigh' }; }`;
const MEMBERS = `${METADATA}, execute() {}`;
const CLASS_BODY = `{ ${METADATA} execute() {} }`;

describe('reading a PromptX tool', () => {
  const forms = [
    `module.exports = { ${MEMBERS} };`,
    `#!/usr/bin/env node\r\nexport default { ${MEMBERS} };`,
    `const tool = { ${MEMBERS} }; module.exports = tool;`,
    `const tool = { ${MEMBERS} }; export { tool as default };`,
    `module.exports = exports = Object.freeze({ ${MEMBERS} });`,
    `const tool = { ${MEMBERS} }; if (typeof module !== 'undefined') module.exports = tool;`,
    `export function ${METADATA} export const execute = async () => {};`,
    `function ${METADATA} function execute() {} module.exports = { getMetadata, execute };`,
    `exports.getMetadata = () => ({ name: 'weigh' }); module.exports.execute = function () {};`,
    `exports.default = { ${MEMBERS} };`,
    `module.exports = class ${CLASS_BODY};`,
    `export default class Scale ${CLASS_BODY}`,
    `class Scale ${CLASS_BODY} module.exports = new Scale();`,
    `class Base ${CLASS_BODY} class Scale extends Base {} export default new Scale();`,
    `export default class { constructor() { this.id = 'weigh'; } getMetadata = () => ({ id: this.id }); execute() {} }`,
    `const base = { ${METADATA} }; module.exports = { ...base, execute() { return helper(this); } };`,
    `function make(name) { return { getMetadata: () => ({ name }), execute() {} }; } module.exports = make('weigh');`,
  ];
  for (const text of forms) {
    it(`reads ${text.replace(MEMBERS, '…').replace(CLASS_BODY, '{…}').replace('\r\n', ' ')}`, () => {
      const { name, computed, error } = read(text);
      assert.deepEqual({ name, computed, error }, { name: 'weigh', computed: [], error: undefined });
    });
  }

  it('reads TypeScript', () => {
    const text = `const ID = 'weigh' as const;\nexport default { getMetadata: (): M => ({ id: ID! }), execute() {} } satisfies Tool;`;
    const { name, line, computed } = read(text, '/w/a.tool.ts');
    assert.deepEqual([name, line, computed], ['weigh', 2, []]);
  });

  it('takes the id, else the name, else the name of the file', () => {
    const named = (fields) => withMethods(`getMetadata: () => (${fields})`);
    const both = named(`{ id: 'weigh', name: '称重' }`);
    assert.deepEqual(
      [both.name, both.title, named(`{ name: '称重' }`).name, named('{}').name],
      ['weigh', '称重', '称重', 'stem'],
    );
  });

  it('reads each form of schema', () => {
    const schemas = (text) => {
      const { inputSchema, environmentSchema } = withMethods(`getSchema: () => (${text})`);
      return [inputSchema, environmentSchema];
    };
    assert.deepEqual(schemas(`{ properties: { parameters: {} } }`), [
      { properties: { parameters: {} } },
      undefined,
    ]);
    assert.deepEqual(schemas(`{ parameters: { type: 'object' } }`), [{ type: 'object' }, undefined]);
    assert.deepEqual(schemas(`{ parameters: {}, environment: { required: ['A'] } }`), [
      {},
      { required: ['A'] },
    ]);
  });

  it('reads each form of dependencies, without built-ins', () => {
    const declared = (text) => withMethods(`getDependencies: () => (${text})`);
    assert.deepEqual(
      declared(`{ ms: '^2', fs: 'builtin', 'node:os': '*', 'fs/promises': 'latest' }`).dependencies,
      { ms: '^2' },
    );
    assert.deepEqual(declared(`['ms@^2', '@a/b', '@a/c@1', 'path']`).dependencies, {
      ms: '^2',
      '@a/b': 'latest',
      '@a/c': '1',
    });
    assert.deepEqual(declared('[]').dependencies, {});
    for (const bad of [`'ms'`, '{ ms: 2 }', '[{}]'])
      assert.match(declared(bad).error.message, /Each dependency/);
  });

  it('reads permissions', () => {
    const script = withMethods(
      `getMetadata: () => ({ permissions: { read: 'data', net: ['a.test', 1], run: 'yes' } })`,
    );
    assert.deepEqual(script.permissions, { read: ['data'], net: ['a.test'] });
  });

  it('keeps what is readable beside what is computed', () => {
    const versioned = withMethods(`getMetadata: () => ({ id: 'weigh', version: require('./v') })`);
    assert.deepEqual([versioned.name, versioned.computed], ['weigh', []]);
    const asking = withMethods(
      `getMetadata: () => ({ id: 'weigh', description: 'Weighs', permissions: ask() })`,
    );
    assert.deepEqual([asking.name, asking.description, asking.computed], ['weigh', 'Weighs', ['metadata']]);
  });

  it('is filled in by a report, one part at a time', () => {
    const script = read(`module.exports = wrap({ ${MEMBERS} });`);
    assert.deepEqual([script.computed, script.error], [['metadata', 'schema', 'dependencies'], undefined]);
    const first = withReportedMetadata(script, { dependencies: ['ms@2', 'fs'] });
    assert.deepEqual(
      [first.dependencies, first.computed, script.dependencies],
      [{ ms: '2' }, ['metadata', 'schema'], {}],
    );
    const last = withReportedMetadata(first, {
      metadata: { id: 'x' },
      schema: { parameters: {} },
      dependencies: [],
    });
    assert.deepEqual(
      [last.name, last.inputSchema, last.dependencies, last.computed],
      ['x', {}, { ms: '2' }, []],
    );
  });

  it('is broken without execute(), unless it may have come from elsewhere', () => {
    assert.match(read(`module.exports = { ${METADATA} };`).error.message, /no execute/);
    assert.equal(read(`module.exports = { ...require('./base'), ${METADATA} };`).error, undefined);
    assert.equal(read(`module.exports = class extends Base { ${METADATA} };`).error, undefined);
  });

  it('is still a script when it does not parse', () => {
    const { name, error } = read('module.exports = {\n  getSchema() { return ) }');
    assert.deepEqual(
      [name, error.code, error.location],
      ['stem', 'INVALID_SCRIPT', { file: '/w/stem.tool.js', line: 2, column: 24 }],
    );
    assert.match(read(`getSchema(${'['.repeat(50_000)}`).error.message, /nested too deeply/);
  });

  it('leaves the files of other frameworks alone', () => {
    const foreign = 'export const weather = createTool({ execute() {} });';
    assert.equal(read(foreign, '/w/weather.tool.ts'), undefined);
    assert.equal(read(`module.exports = { ${MEMBERS} };`, '/w/plain.js'), undefined);
    assert.equal(read('exports.execute = () => 1;', '/w/.promptx/resource/tool/a/a.tool.js').name, 'a');
  });

  it('reads literal metadata whatever execute() does with `this`', () => {
    const execute = 'execute(params) { Object.assign(this, params); this[params.key] = 1; return this; }';
    for (const text of [
      `module.exports = { ${METADATA}, ${execute} };`,
      `module.exports = class { ${METADATA} ${execute} };`,
    ]) {
      const { name, computed } = read(text);
      assert.deepEqual([name, computed], ['weigh', []], text);
    }
  });
});
