import assert from 'node:assert/strict';
import { readScript, withReportedMetadata } from './setup';

const read = (text) => readScript('/w/stem.ts', text);
const SCHEMA = { properties: { city: {}, days: {} } };
const toolMeta = (more = '', schema = JSON.stringify(SCHEMA)) =>
  `export const meta = { type: 'tool', funcName: 'go', tool: { name: 'forecast', inputJSONSchema: ${schema} }, ${more} } as const;\n`;

describe('reading an Eidos script', () => {
  it("reads a tool, with Toolcrib's additions", () => {
    const more = `dependencies: ['ms@2'], environment: { required: ['A'] }, permissions: { run: true }`;
    assert.deepEqual(read(`${toolMeta(more)} export function go({ city }: Input, extra = 1) {}`), {
      file: '/w/stem.ts',
      name: 'forecast',
      kind: 'tool',
      format: 'eidos',
      description: '',
      line: 1,
      inputSchema: SCHEMA,
      environmentSchema: { required: ['A'] },
      dependencies: { ms: '2' },
      permissions: { run: true },
      computed: [],
      entry: {
        name: 'go',
        bindByName: false,
        parameters: [
          { name: 'argument1', optional: false, rest: false, type: 'Input' },
          { name: 'extra', optional: true, rest: false },
        ],
      },
    });
  });

  it('reads actions in both spellings, and UDFs', () => {
    const of = (type, section) =>
      read(
        `export const meta = { type: '${type}', funcName: 'f', ${section} }; const f = (a?: number, ...b: string[]) => 1;`,
      );
    for (const type of ['action', 'tableAction']) {
      const { kind, name, error } = of(type, `${type}: { name: '归档' }`);
      assert.deepEqual([kind, name, error], ['action', '归档', undefined]);
    }
    const udf = of('udf', `udf: { name: 'pad', deterministic: true }`);
    assert.deepEqual([udf.kind, udf.deterministic], ['udf', true]);
    assert.deepEqual(udf.entry.parameters, [
      { name: 'a', optional: true, rest: false, type: 'number' },
      { name: 'b', optional: true, rest: true, type: 'string[]' },
    ]);
  });

  for (const [definition, expected] of [
    ['export function go(city: string, days = 3) {}', true],
    ['export const go = (days: readonly number[] | null) => {};', true],
    [`type City = 'Oslo' | 'Lima'; export function go(city: City) {}`, true],
    ['function go(city) {}', true],
    ['export function go(city) {}', false],
    ['function go(city) {} export { go };', false],
    ['function go(city: { name: string }) {}', false],
    ['function go(city: any) {}', false],
    ['function go(city: string, other: string) {}', false],
    ['function go(input) {}', false],
    ['function go({ city }) {}', false],
    [`import { go } from './elsewhere';`, false],
  ]) {
    it(`binds ${expected ? 'by name' : 'one object'} for ${definition}`, () => {
      assert.equal(read(toolMeta() + definition).entry.bindByName, expected);
    });
  }

  for (const [text, message, hint] of [
    [`${toolMeta()} function goo() {}`, /"go", but the script has no such function/, /"goo"/],
    [`${toolMeta()} const go = 1;`, /no such function/, /Add/],
    [`${toolMeta().replace('export ', '')} function go() {}`, /not exported/, /export const meta/],
    [`export const meta = { type: 'tol', funcName: 'go' };`, /"tol"/, /"tool"/],
    [`export const meta = { type: 'udf', funcName: 'go' };`, /no udf section/, /name/],
    [`export const meta = { type: 'udf', funcName: 'go', udf: {} };`, /udf.name is missing/, /name/],
    [`export const meta = { type: 'udf', udf: { name: 'x' } };`, /funcName is missing/, /function/],
    [`export const meta = { type: 'udf', funcName: 'go', udf: {`, /Syntax error/, /Correct/],
  ]) {
    it(`is broken: ${message.source}`, () => {
      const { error } = read(text);
      assert.equal(error.code, 'INVALID_SCRIPT');
      assert.match(error.message, message);
      assert.match(error.hint, hint);
    });
  }

  it('lists neither later types, UI blocks nor other uses of meta', () => {
    for (const meta of [
      `{ type: 'docAction', funcName: 'f', docAction: {} }`,
      `{ type: 'relayHandler', funcName: 'f', `,
      `{ type: 'tableView', componentName: 'V', funcName: 'f' }`,
      `{ type: 'problem', tool: 'eslint' }`,
      `() => [{ funcName: 'f' }]`,
    ]) {
      assert.equal(read(`export const meta = ${meta}; function f() {}`), undefined, meta);
    }
    assert.equal(read(`function f() { const meta = { funcName: 'f' }; }`), undefined);
  });

  it('keeps its name while the schema is computed, and binds once that is reported', () => {
    const script = read(`${toolMeta('', 'build()')} function go(city: string) {}`);
    assert.deepEqual(
      [script.name, script.computed, script.entry.bindByName],
      ['forecast', ['metadata', 'schema'], false],
    );
    const metadata = { type: 'tool', funcName: 'go', tool: { name: 'forecast', inputJSONSchema: SCHEMA } };
    const filled = withReportedMetadata(script, { metadata });
    assert.deepEqual([filled.inputSchema, filled.computed, filled.entry.bindByName], [SCHEMA, [], true]);
  });

  it('finds the function once a computed funcName is reported', () => {
    const script = read(
      `export const meta = { type: 'udf', funcName: pick(), udf: { name: 'u' } }; function go(a) {}`,
    );
    assert.deepEqual([script.entry, script.error], [undefined, undefined]);
    const filled = withReportedMetadata(script, {
      metadata: { type: 'udf', funcName: 'go', udf: { name: 'u' } },
    });
    assert.deepEqual(filled.entry.parameters, [{ name: 'a', optional: false, rest: false }]);
  });

  it('is still a script when meta is wrapped or reassigned', () => {
    const meta = `{ type: 'udf', funcName: 'go', udf: { name: 'u' } }`;
    for (const text of [`export const meta = define(${meta});`, `export let meta = ${meta}; meta = other;`]) {
      const { kind, name, computed } = read(`${text} function go() {}`);
      assert.deepEqual([kind, name, computed.includes('metadata')], ['udf', 'stem', true]);
    }
  });

  it('reads literal metadata whatever the function does with `this`', () => {
    const meta = `{ type: 'tool', funcName: 'go', tool: { name: 'a', description: 'Hello.' } }`;
    for (const text of [
      `export const meta = ${meta}; export function go(this: any) { return String(this); }`,
      `exports.meta = ${meta}; exports.go = function (key) { this[key] = 1; return this; };`,
      `const meta = ${meta}; function go() { return helper(this); } module.exports = { meta, go };`,
    ]) {
      const { description, computed } = read(text);
      assert.deepEqual([description, computed], ['Hello.', []], text);
    }
    const early = `exports.meta = ${meta}; exports.go = function () { this.meta.tool.name = x; }; exports.go();`;
    assert.deepEqual(read(early).computed, ['metadata']);
  });
});
