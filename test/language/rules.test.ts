import assert from 'node:assert/strict';
import initSqlJs from 'sql.js';
import { createApi } from '../../src/processes/guest/script/api';
import { createBridge } from '../../src/processes/guest/script/bridge';
import { API_MEMBERS } from '../../src/formats/promptx/api-rule';
import { udfNameProblem } from '../../src/kinds/sql-names';
import { checkerFor, eidosTool, finds, PACKAGES, script, silent, tool } from './setup';

const codesOf = (text, file = 'demo.tool.js') =>
  checkerFor()
    .checker.checkText(file, text)
    .map(({ code }) => code);

describe('the rule', () => {
  it('syntax', () => {
    finds('syntax', tool({ body: "return '😀' + «;»" }));
    finds('syntax', script({ code: 'export function twice(n) {\n  return n«;»' }));
    silent('const broken = {', { file: 'other.js' });
    silent(`#!/usr/bin/env node\n${tool()}`);
  });

  it('syntax leaves the rest of a half-typed file checked', () => {
    const text = "{ type: 'int' }";
    assert.deepEqual(codesOf(tool({ text, body: 'const x = params.\n    return x;' })), [
      'missing-description',
      'invalid-schema',
      'syntax',
    ]);
    // What the broken line may hold is not reported as missing.
    assert.deepEqual(codesOf(tool({ metadata: "{ id: 'demo', description: 'D }", body: 'this.api.nope;' })), [
      'syntax',
      'unknown-api',
    ]);
  });

  it('missing-method', () => {
    const head = '«module.exports»';
    finds(
      'missing-method',
      tool({ head, execute: null }),
      { 'Add execute()': '  },\n  async execute(params) {\n    return { success: true };\n  },\n};' },
      { severity: 'error' },
    );
    finds('missing-method', tool({ head, metadata: null }), { 'Add getMetadata()': "id: 'demo'" });
    finds(
      'missing-method',
      tool({ head, schema: null }),
      { 'Add getSchema()': "text: { type: 'string'" },
      { severity: 'warning' },
    );
    finds('missing-method', tool({ execute: '«exeucte»() {}' }), {
      "Change to 'execute'": 'execute() {}',
      'Add execute()': 'async execute(',
    });
    finds('missing-method', tool({ execute: '«execute»: 5' }));
    const rest = "getMetadata() { return { description: 'D' }; }";
    finds('missing-method', `export default class «Demo» {\n  ${rest}\n  execute() {}\n}`, {
      'Add getSchema()': '{}\n  getSchema() {\n',
    });
    finds('missing-method', `export function «execute»() {}\nexport function ${rest}\n`, {
      'Add getSchema()': '\nexport function getSchema() {\n',
    });
    silent(tool({ execute: 'execute: wrap(run)' }));
  });

  it('invalid-meta', () => {
    const head = 'export const «meta»';
    finds('invalid-meta', script({ type: "type: «'ufd'»" }), { "Change to 'udf'": "type: 'udf'" });
    finds('invalid-meta', script({ head, type: null }), { 'Add type': "},\n  type: 'udf',\n};" });
    finds('invalid-meta', script({ head, funcName: null }), { 'Add funcName': "funcName: 'twice'," });
    finds('invalid-meta', script({ funcName: "«funcname»: 'twice'" }), {
      "Change to 'funcName'": "funcName: 'twice'",
    });
    finds('invalid-meta', script({ funcName: 'funcName: «twice»' }), {
      'Put it in quotes': "funcName: 'twice'",
    });
    finds('invalid-meta', script({ head, section: null }), { 'Add udf': "udf: { name: 'twice' }," });
    finds('invalid-meta', script({ section: '«udf»: {}' }), { 'Add name': "udf: { name: 'twice' }," });
    finds('invalid-meta', script({ section: "udf: { name: 'twice', deterministic: «'yes'» }" }));
    finds('invalid-meta', tool({ metadata: "{ id: «7», description: 'D' }" }));
    finds(
      'invalid-meta',
      script({ type: "type: 'tool'", section: "«tool»: { name: 't', description: 'D' }" }),
      { 'Add inputJSONSchema': 'inputJSONSchema: {' },
      { severity: 'warning' },
    );
    silent(
      script({ type: "type: 'tableAction' as const", section: "action: { name: '切换', description: 'D' }" }),
    );
  });

  it('meta-not-exported', () => {
    finds('meta-not-exported', script({ head: 'const «meta»' }), { 'Export meta': 'export const meta' });
    silent(`${script({ head: 'const meta' })}export { meta };`);
  });

  it('function-not-found', () => {
    finds('function-not-found', script({ funcName: "funcName: «'twise'»" }), {
      "Change to 'twice'": "funcName: 'twice'",
      'Create function twise': '}\n\nexport function twise(value) {\n  return null;\n}\n',
    });
    silent(script({ code: "export { twice } from './helpers';" }));
  });

  it('function-not-exported', () => {
    finds('function-not-exported', script({ code: '/** Doubles. */\nconst «twice»: Fn = (n) => n * 2;' }), {
      'Export twice': '*/\nexport const twice',
    });
    const exported = { 'Export twice': 'export function twice(n) {}' };
    const code = 'function «twice»(n) {}';
    const action = { type: "type: 'tableAction'", section: "tableAction: { name: 'a', description: 'D' }" };
    finds('function-not-exported', script({ code }), exported, { severity: 'info' });
    finds('function-not-exported', script({ ...action, code }), exported, { severity: 'warning' });
    finds('function-not-exported', eidosTool(code), exported, { severity: 'warning' });
    silent(script({ code: 'function twice(n) {}\nexport { twice };' }));
  });

  it('function-not-exported has a fix that leaves a tool the arguments it had', () => {
    const becomes = (source, piece) =>
      finds('function-not-exported', source, piece ? { 'Export twice': piece } : {});
    const withCount = (code) => eidosTool(code).replace('text: {', "count: { description: 'C' }, $&");
    becomes(eidosTool('function «twice»(text) {}'), 'export function twice({ text }) {}');
    becomes(
      eidosTool('const «twice» = async text => text;'),
      'export const twice = async ({ text }) => text;',
    );
    becomes(withCount('function «twice»(text, count = 2) {}'), 'twice({ text, count = 2 }) {}');
    becomes(eidosTool('function «twice»(text: string) {}'), 'export function twice(text: string) {}');
    becomes(eidosTool('function «twice»(input) { input.text; }'), 'export function twice(input) {');
    becomes(withCount('function «twice»(text, count: number) {}'));
    becomes(withCount('function «twice»(text, count?) {}'));
    const computed = eidosTool('function twice(text) {}').replace(
      /properties: .*? } }/,
      'properties: load()',
    );
    assert.deepEqual(
      checkerFor()
        .checker.checkText('demo.ts', computed)
        .map(({ code, fixes }) => [code, fixes]),
      [
        ['computed-meta', []],
        ['function-not-exported', []],
      ],
    );
  });

  it('missing-description', () => {
    finds('missing-description', tool({ metadata: "{ id: 'demo' }" }).replace('getMetadata', '«$&»'));
    finds(
      'missing-description',
      tool({ schema: "{ type: 'object', properties: { «text»: { type: 'string' } } }" }),
    );
    finds(
      'missing-description',
      script({ type: "type: 'action'", section: "action: { name: 'a', description: «''» }" }),
    );
    silent(tool({ text: "{ type: 'object', description: 'D', properties: { inner: { type: 'string' } } }" }));
  });

  it('unknown-param', () => {
    const both = (changed, added = "txet: { type: 'string'") => ({
      "Change to 'text'": changed,
      "Add 'txet' to the schema": added,
    });
    finds('unknown-param', tool({ body: "return ['😀', params.«txet»];" }), both('params.text]'));
    finds(
      'unknown-param',
      tool({ body: 'const { «txet» = 1 } = params || {}; return { txet };' }),
      both('{ text = 1 } = params || {}; return { txet: text }', "txet: { type: 'number'"),
    );
    finds('unknown-param', tool({ body: 'const { «txet» } = params, text = 1;' }), both('{ text: txet }'));
    finds(
      'unknown-param',
      tool({ execute: "execute(params) { this.help(params); },\n  help(input) { input[«'limit'»]; }" }),
      { "Add 'limit' to the schema": 'limit: {' },
    );
    finds(
      'unknown-param',
      eidosTool('export function twice(«txet»: string) { return txet; }'),
      both('twice(text: string) { return text; }'),
    );
    silent(eidosTool('export function twice(text: string) { return text.length; }'));
    silent(
      tool({
        body: "params.seen = 1; params.seen; params.hasOwnProperty('x'); [].map((params) => params.other);",
      }),
    );
    silent(tool({ more: ', additionalProperties: true', body: 'return params.other;' }));
  });

  it('invalid-dependency', () => {
    const body = "return require('ms');";
    for (const range of [
      "'not a range'",
      "'github:a/b'",
      "'file:../ms'",
      "'https://example.test/ms.tgz'",
      '2',
    ])
      finds('invalid-dependency', tool({ dependencies: `{ ms: «${range}» }`, body }));
    finds('invalid-dependency', tool({ dependencies: "{ «'bad name'»: '1' }" }));
    finds('invalid-dependency', tool({ dependencies: "[«'ms@not a range'»]", body }));
    silent(tool({ dependencies: "['ms@next', '@types/ms']", body }));
  });

  it('undeclared-dependency', () => {
    const body = "return loadModule(«'@a/b/sub'»);";
    const declared = (piece) => ({ "Declare '@a/b'": piece });
    finds(
      'undeclared-dependency',
      tool({ body }),
      declared("getDependencies() {\n    return { '@a/b': 'latest' };\n  },"),
    );
    finds('undeclared-dependency', tool({ body, dependencies: '[]' }), declared("['@a/b@latest']"));
    finds(
      'undeclared-dependency',
      tool({ body: `require('ms'); ${body}`, dependencies: "{\n      ms: '2' // time\n    }" }),
      declared("ms: '2', // time\n      '@a/b': 'latest'\n    }"),
    );
    finds(
      'undeclared-dependency',
      tool({ body: "const { importx } = this.api; importx(«'dual'»);", dependencies: '{}' }),
      { "Declare 'dual'": "{ dual: '^1.2.3' }" },
      { files: PACKAGES },
    );
    const code = "import ms from «'ms'»;\nexport const twice = (n) => ms(n);";
    finds('undeclared-dependency', script({ code }), {
      "Declare 'ms'": "  dependencies: { ms: 'latest' },\n};",
    });
    silent(script({ code: code.replace("«'ms'»", "'dual'") }), { files: PACKAGES });
    silent(script({ code: "import { Row } from 'types';\nexport const twice = (n: Row) => n;" }));
    silent(
      tool({
        body: "require('node:fs'); require('fs/promises'); import('./helper.js'); loadModule(params.text);",
      }),
    );
  });

  it('unused-dependency and builtin-dependency', () => {
    const body = "return this.api.importx('ms');";
    const removed = (piece, name = 'lodash') => ({ [`Remove '${name}'`]: piece });
    finds(
      'unused-dependency',
      tool({ body, dependencies: "{ «lodash»: '4', ms: '2' }" }),
      removed("{ ms: '2' }"),
    );
    finds('unused-dependency', tool({ body, dependencies: "['ms', «'lodash@4'»]" }), removed("['ms']"));
    finds(
      'unused-dependency',
      tool({ body, dependencies: "{\n      ms: '2', // time\n      «lodash»: '4'\n    }" }),
      removed("ms: '2' // time\n    }"),
    );
    finds(
      'builtin-dependency',
      tool({ body, dependencies: "{\n      «fs»: 'builtin', // files\n      ms: '2',\n    }" }),
      removed('{\n      // files\n      ms:', 'fs'),
    );
    finds(
      'builtin-dependency',
      tool({ dependencies: "[«'node:path'»]" }),
      removed('return [];', 'node:path'),
    );
    silent(tool({ dependencies: "{ pg: '8', knex: '3' }", body: "require('knex')({ client: 'pg' });" }));
    silent(tool({ dependencies: "{ ms: '2' }", body: "require('./helper');" }));
  });

  it('require-esm', () => {
    const title = 'Change to await loadModule';
    finds('require-esm', tool({ dependencies: "['chalk']", body: "return «require»('chalk').red;" }), {
      [title]: "(await loadModule('chalk')).red",
    });
    finds(
      'require-esm',
      tool({ dependencies: "['import-only']", execute: "execute() { return «require»('import-only'); }" }),
      { [title]: "async execute() { return await loadModule('import-only'); }" },
    );
    finds('require-esm', tool({ dependencies: "['chalk']", body: "[].map(() => «require»('chalk'));" }));
    silent(tool({ dependencies: "['dual']", body: "require('dual');" }));
    silent(tool({ dependencies: "['chalk']", body: "require('chalk');" }), { installed: false });
  });

  it('unknown-api', () => {
    finds('unknown-api', tool({ body: 'this.api.«loger».info(1);' }), {
      "Change to 'logger'": 'this.api.logger.info',
    });
    finds('unknown-api', tool({ body: 'const { api } = this; api.logger?.«warning»(1);' }), {
      "Change to 'warn'": 'logger?.warn(1)',
    });
    finds('unknown-api', tool({ body: 'const { «env» } = this.api;' }), {
      "Change to 'environment'": '{ environment: env }',
    });
    finds('unknown-api', script({ code: 'export const twice = () => «eidos».space;' }));
    silent(tool({ body: 'class Client { go() { this.api.get(); } } this.api.storage.length;' }));
    silent(
      script({
        type: "type: 'action'",
        section: "action: { name: 'a', description: 'D' }",
        code: 'export const twice = () => eidos.space;',
      }),
    );
  });

  it("unknown-api knows the members that a script's api really has", () => {
    const api = {
      ...createApi({}, { variables: {}, dataFolder: 'data' }, () => {}),
      bridge: createBridge({}, false).api,
    };
    const sorted = (entries) =>
      Object.fromEntries(entries.map(([name, members]) => [name, members?.toSorted()]));
    const real = Object.entries(api).map(([name, part]) => [
      name,
      typeof part === 'object' ? Object.keys(part) : undefined,
    ]);
    assert.deepEqual(sorted(Object.entries(API_MEMBERS)), sorted(real));
  });

  it('manual-not-found', () => {
    const metadata = "{ id: 'demo', description: 'D', manual: «'@manual://guide'» }";
    finds('manual-not-found', tool({ metadata }), {
      'Create guide.manual.md': '| `text` | string | optional | 文本 😀 |',
    });
    finds('manual-not-found', tool({ metadata: metadata.replace('guide', '../up') }), {
      'Create demo.manual.md': '# demo',
    });
    silent(tool({ metadata: metadata.replace(/[«»]/g, '') }), { files: { 'guide.manual.md': '' } });
  });

  it('udf-async', () => {
    finds('udf-async', script({ code: 'export «async» function twice(n) {}' }));
    silent(script({ code: 'async function other() {}\nexport function twice(n) {}' }));
  });

  it('udf-name', async () => {
    finds('udf-name', script({ section: "udf: { name: «'ADD'» }" }));
    finds('udf-name', script({ section: "udf: { name: «'upper'» }" }));
    silent(script({ section: "udf: { name: 'regexp' }" }));
    const database = new (await initSqlJs({ useOldExtensionFunctions: false })).Database();
    const [{ values }] = database.exec(
      "select name from pragma_function_list where builtin and name glob '[a-z]*'",
    );
    database.close();
    assert.deepEqual(
      values.flat().filter((name) => !udfNameProblem(name)),
      [],
    );
  });

  it('udf-not-deterministic', () => {
    const section = "udf: { name: 'twice', deterministic: true }";
    const fixes = { 'Set deterministic to false': 'deterministic: false' };
    finds(
      'udf-not-deterministic',
      script({ section, code: 'export const twice = () => «Math.random»() + «new Date()»;' }),
      fixes,
    );
    finds(
      'udf-not-deterministic',
      script({ section, code: 'const now = () => «Date.now»();\nexport const twice = () => now();' }),
      fixes,
    );
    silent(
      script({ section, code: 'const unused = () => Date.now();\nexport const twice = (n) => new Date(n);' }),
    );
  });

  it('computed-meta', () => {
    finds('computed-meta', tool({ text: "{ type: 'string', description: 'D', default: «process.cwd()» }" }));
    finds('computed-meta', script({ section: 'udf: { name: «nameOf(1)» }' }));
    silent(
      `const ID = 'demo';\n${tool({ metadata: '{ id: ID, description: `The ${ID}`, built: Date.now() }' })}`,
    );
  });

  it('unsupported-kind', () => {
    finds('unsupported-kind', script({ type: "type: «'docAction'»", section: 'docAction: {}', code: '' }));
    finds(
      'unsupported-kind',
      script({ type: "type: «'tableView'»", funcName: "componentName: 'View'", section: 'tableView: {}' }),
    );
    silent("export const meta = { componentName: 'Button', type: 'story' };");
  });
});

describe('toolcrib-ignore', () => {
  const body = 'params.other; this.api.nope;';
  it('silences the named rules on the next line only', () => {
    assert.deepEqual(codesOf(tool({ body: `// toolcrib-ignore unknown-param\n${body}\nparams.more;` })), [
      'unknown-api',
      'unknown-param',
    ]);
    silent(tool({ body: `// toolcrib-ignore unknown-api, unknown-param -- on purpose\n${body}` }));
    silent(tool({ body: `// toolcrib-ignore unknown-api\n// toolcrib-ignore unknown-param\n${body}` }));
  });

  it('does not count inside a string', () => {
    assert.deepEqual(codesOf(tool({ body: "'// toolcrib-ignore unknown-param';\nparams.other;" })), [
      'unknown-param',
    ]);
  });
});

describe("other frameworks' files", () => {
  const files = {
    'weather.tool.ts':
      "export const weather = createTool({ id: 'weather', inputSchema: z.object({}), execute() {} });",
    'tables.tool.ts': 'export const tables = { name: "tables", execute: () => db.getSchema() };',
    'roles.tool.ts': 'export class Roles {\n  run() { return Reflect.getMetadata("roles", this); }\n}',
    'graph.tool.ts': "import { getSchema } from './graph';\nexport const graph = tool(() => getSchema());",
    'search.tool.ts': '@Injectable()\nexport class SearchTool {\n  @Tool({ name: "search" }) run() {}\n}',
    'columns.tool.ts':
      '@Injectable()\nexport class Columns {\n  @Tool({ name: "columns" })\n  getSchema({ table }) {}\n}',
    'lookup.tool.ts':
      "export class Lookup {\n  name = 'lookup';\n  getSchema() { return { type: 'function' }; }\n  execute() {}\n}",
    'derived.tool.ts':
      "export default class extends Base {\n  name = 'derived';\n  getSchema() { return {}; }\n}",
    'describe.tool.ts': "export const getSchema = createTool({ id: 'describe', execute() {} });",
    'page.tool.ts':
      'function getMetadata(url) {}\nexport default tool({ execute: ({ url }) => getMetadata(url) });',
    'page.tool.js':
      'function getMetadata(url) {}\nexport const page = tool({ execute: () => getMetadata() });',
    'drive.tool.ts': "export function register(server) { server.tool('getMetadata', () => 1); }",
    'fetch.tool.ts':
      'const getSchema = z.object({});\nexport const get = { input: getSchema, execute() {} };',
    'setup.tool.ts':
      'const getSchema = z.object({});\nexport default { register: (to) => to.add(getSchema) };',
    'service.tool.ts': 'export class Service {\n  getSchema(table: string) {}\n}',
    'Button.stories.tsx':
      "const meta = { component: Button, args: { action: 'click' } } satisfies Meta;\nexport default meta;",
    'route.tsx': "export const meta = () => [{ title: 'Home' }];\nexport const handle = { action: true };",
    'rule.js':
      "export const meta = { type: 'problem', docs: {} };\nexport function create() { const funcName = 1; }",
  };
  for (const [file, text] of Object.entries(files))
    it(`get no finding: ${file}`, () => silent(text, { file }));

  it('are told from a faulty PromptX tool', () => {
    for (const file of ['demo.tool.js', 'demo.tool.ts']) {
      for (const part of ['metadata', 'schema', 'execute'])
        assert.deepEqual(codesOf(tool({ head: 'export default', [part]: null }).replace(' =', ''), file), [
          'missing-method',
        ]);
      const unexported = `${tool({ head: 'const demo' })}export const version = 1;`;
      assert.deepEqual(codesOf(unexported, file), Array(3).fill('missing-method'));
      assert.deepEqual(codesOf(`${tool({ head: 'const demo' })}export default wrap(demo);`, file), [
        'computed-meta',
      ]);
      assert.deepEqual(codesOf('@Logged()\nexport default class {\n  getMetadata() {}\n}', file), ['syntax']);
    }
  });

  it("are scripts in PromptX's own folder, as is a file with only execute()", () => {
    const bare = 'module.exports = { execute() {} };';
    silent(bare);
    assert.deepEqual(codesOf(bare, '.promptx/resource/tool/a/a.tool.js'), [
      'missing-method',
      'missing-method',
    ]);
    assert.deepEqual(codesOf(files['columns.tool.ts'], '.promptx/resource/tool/a/a.tool.ts'), ['syntax']);
    assert.ok(
      codesOf(files['lookup.tool.ts'], '.promptx/resource/tool/a/a.tool.ts').includes('missing-method'),
    );
  });

  it('invalid-meta, for a field that a udf section does not have', () => {
    const section = (field) => `udf: { name: 'twice', ${field} }`;
    finds('invalid-meta', script({ section: section("«type»: 'aggregate'") }), {}, { severity: 'warning' });
    finds('invalid-meta', script({ section: section('«determinstic»: true') }), {
      "Change to 'deterministic'": 'deterministic: true',
    });
    silent(script({ section: section("description: 'D', deterministic: true") }));
  });

  it('unknown-api, for eidos in a tool', () => {
    const code = (body) => `export function twice() {\n  ${body}\n}`;
    finds('unknown-api', eidosTool(code('return «eidos».currentSpace;')));
    finds('unknown-api', eidosTool(`declare const eidos: any;\n${code('return «eidos».currentSpace;')}`));
    finds('unknown-api', tool({ body: 'return «eidos».currentSpace;' }));
    silent(eidosTool(code("return typeof eidos === 'undefined' ? null : eidos.currentSpace;")));
    silent(tool({ body: 'const eidos = params.text; return eidos;' }));
  });

  it('missing-method, for a tool file that exports only a function', () => {
    const file = '.promptx/resource/tool/demo/demo.tool.js';
    for (const text of [
      'module.exports = async function (params) { return params; };',
      'export default (params) => params;',
      'function make() { return { execute() {} }; }\nmodule.exports = make;',
    ])
      assert.deepEqual(codesOf(text, file), ['missing-method'], text);
    for (const text of [
      'function Demo() {}\nDemo.prototype = { execute() {} };\nmodule.exports = Demo;',
      'function demo() {}\ndemo.execute = demo;\nmodule.exports = demo;',
      'module.exports = wrap(function () {});',
    ])
      assert.ok(!codesOf(text, file).includes('missing-method'), text);
  });
});
