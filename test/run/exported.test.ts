import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { connect, textOf } from '../mcp/client';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';
import { assertFails, useWorkspace, valueOf } from './setup';

const SCHEMA = "{ type: 'object', properties: { n: { type: 'number', default: 1 } } }";
const plain = (body, more = '') =>
  `{ description: 'A test.', inputSchema: ${SCHEMA}, ${more} async execute({ n }, context) { ${body} } }`;

describe('running exported tools', function () {
  this.timeout(60_000);
  const world = useWorkspace();
  const value = async (target, params) => valueOf(await world.crib.run(target, params));

  it('calls each tool of a file by its name or its export', async () => {
    const ambiguous = await world.run({
      'all.ts': `export const a = ${plain('return n + 1;')};
        export const tools = { a, 'b.c': ${plain('return n + 2;')} };
        export const make = async () => [${plain('return n + 3;', "name: 'own',")}];`,
    });
    assertFails(ambiguous, {
      code: 'AMBIGUOUS_NAME',
      hint: /all\.ts#a, all\.ts#tools\.b\.c, all\.ts#make\.own/,
    });
    const targets = ['a', 'all.ts#tools.a', 'all.ts#tools.b.c', 'own', 'all.ts#make'];
    const values = [];
    for (const target of targets) values.push(await value(target));
    assert.deepEqual(values, [2, 2, 3, 4, 4]);
    assertFails(await world.crib.run('a', { n: 'x' }), { code: 'INVALID_PARAMS' });
  });

  it('gives the context its services, and reads the settings', async () => {
    const source = `const name = ['WHO'].at(0);
      export const toolcrib = { environment: { type: 'object', properties: { [name]: { type: 'string' } }, required: [name] } };
      export default ${plain("context.logger.info('hi'); return [context.environment.get('WHO'), context.signal.aborted];")};`;
    assertFails(await world.run({ 'who.js': source }), { message: /WHO/ });
    const logs = [];
    const outcome = await world.again({}, { env: { WHO: 'me' }, onLog: ({ message }) => logs.push(message) });
    assert.deepEqual([valueOf(outcome), logs], [['me', false], ['hi']]);
  });

  it('runs a CommonJS module that is the tool', async () => {
    assert.equal(
      await world.value({ 'one.cjs': `module.exports = ${plain('return this.description;')};` }),
      'A test.',
    );
  });
});

describe('tools that syntax does not show', function () {
  this.timeout(90_000);
  const world = useWorkspace();
  const HELPER = `export const make = (name, n) => ({ name, description: 'Made.', inputSchema: ${SCHEMA}, execute: () => n });`;
  const MADE =
    "import { make } from './helper'; export const a = make('first', 1), more = [make('second', 2)];";
  const listed = async () =>
    (await commandLine(world.root, { home: world.home }).json(['list'])).document.scripts.map(
      ({ name }) => name,
    );
  const described = async (...targets) =>
    (await world.crib.describe(...targets)).tools.map(({ name }) => name);

  it('are asked for in a file that is the target, and then known until a source changes', async () => {
    writeFiles(world.root, { 'helper.ts': HELPER, 'made.ts': MADE });
    assert.deepEqual([await listed(), await described()], [[], []]);
    assert.equal(valueOf(await world.crib.run('made.ts#more')), 2);
    assert.deepEqual(await listed(), ['first', 'second']);
    writeFiles(world.root, { 'helper.ts': HELPER.replace('({ name,', "({ name: name + '2',") });
    assert.deepEqual(await listed(), []);
    assert.equal(valueOf(await world.crib.run('first2')), 1);
  });

  it('are asked for in the files that toolcrib.json includes, by describe, test and mcp', async () => {
    const files = {
      'toolcrib.json': JSON.stringify({ version: 1, include: ['src/*.ts'] }),
      'src/helper.ts': HELPER,
      'src/made.ts': MADE,
      'src/made.a.cases.json': JSON.stringify({
        version: 1,
        cases: [{ name: 'one', params: {}, expect: { value: 1 } }],
      }),
      'src/broken.ts': "throw new Error('Not now');",
    };
    writeFiles(world.root, files);
    assert.deepEqual(await listed(), []);
    const { tools, problems } = await world.crib.describe();
    assert.deepEqual(
      tools.map(({ name }) => name),
      ['first', 'second'],
    );
    assert.deepEqual(
      problems.map(({ file, error }) => [file, error.message]),
      [[path.join('src', 'broken.ts'), 'Not now']],
    );
    assert.equal((await commandLine(world.root).json(['test'])).document.passed, 1);
    const agent = await connect(world.root, makeFolder());
    try {
      assert.equal(textOf(await agent.call('second', {})), '2');
      assert.deepEqual(Object.keys(await agent.tools()), ['first', 'second']);
    } finally {
      await agent.client.close();
    }
  });

  it('count once where another file exports them again', async () => {
    writeFiles(world.root, {
      'one.ts': `export const one = ${plain('return 1;')};`,
      'index.ts': "export * from './one'; import { one } from './one'; export const all = { again: one };",
    });
    assert.deepEqual(await described('index.ts'), ['one']);
    assert.equal(valueOf(await world.crib.run('index.ts#all.again')), 1);
    assert.deepEqual([await listed(), await described()], [['one'], ['one']]);
  });

  it('count once where another file exports their factory again', async () => {
    writeFiles(world.root, {
      'make.ts': `export const createTools = () => ({ one: ${plain('return 1;')} });`,
      'index.ts': "export { createTools as getTools } from './make';",
    });
    assert.deepEqual(await described('index.ts'), ['one']);
    assert.deepEqual(await listed(), ['one']);
    assert.equal(valueOf(await world.crib.run('one')), 1);
  });

  it('are named in a problem that the others of their file do not have', async () => {
    writeFiles(world.root, {
      'two.ts': `export const good = ${plain('return 1;')};
        export const bad = { description: 'D', inputSchema: { type: 'object', properties: { a: { type: 'txt' } } }, execute() {} };`,
    });
    const { tools, problems } = await world.crib.describe();
    assert.deepEqual(
      tools.map(({ name }) => name),
      ['good'],
    );
    assert.match(problems[0].error.message, /^bad: /);
  });

  it('are found by a computed name', async () => {
    writeFiles(world.root, {
      'names.ts': "export const NAME = 'real';",
      'tool.ts': `import { NAME } from './names'; export const a = ${plain('return 7;', 'name: NAME,')};`,
    });
    assert.deepEqual(await listed(), ['a']);
    assert.equal(valueOf(await world.crib.run('real')), 7);
  });

  it("include a script whose meta a helper makes, and no other file's meta", async () => {
    writeFiles(world.root, {
      'helper.ts':
        "export const metaOf = (name) => ({ type: 'tool', funcName: 'main', tool: { name, description: 'D' } });",
      'script.ts':
        "import { metaOf } from './helper';\nexport const meta = metaOf('helped');\nexport const main = () => 5;",
      'page.ts': "export const meta = String('a title');",
      'broken-page.ts': "export const meta = missing('a title');",
    });
    assert.deepEqual(await listed(), []);
    const { tools, problems } = await world.crib.describe();
    assert.deepEqual([tools.map(({ name }) => name), problems, await listed()], [['helped'], [], ['helped']]);
    assert.equal(valueOf(await world.crib.run('helped')), 5);
  });

  it('leave a file with none as no script, and call no function but a factory of tools', async () => {
    const logs = [];
    const source =
      "export function main() { console.log('main'); } export function createTools() { console.log('factory'); }";
    const outcome = await world.run(
      { 'other.ts': source },
      {},
      { onLog: ({ message }) => logs.push(message) },
    );
    assertFails(outcome, { code: 'INVALID_SCRIPT', message: /other\.ts is not a script/ });
    assert.deepEqual(logs, ['factory']);
  });

  it('can be granted what their file needs in order to load', async () => {
    const source = `import fs from 'fs'; import { make } from './helper';
      export default make('reads', fs.readFileSync('data.txt', 'utf8'));`;
    assertFails(await world.run({ 'reads.ts': source, 'helper.ts': HELPER, 'data.txt': 'kept' }), {
      message: /data\.txt/,
    });
    await commandLine(world.root, { home: world.home }).run([
      'grant',
      'reads.ts',
      '--allow-read',
      'data.txt',
    ]);
    assert.equal(valueOf(await world.again()), 'kept');
  });
});

describe('a file with several tools', function () {
  this.timeout(90_000);
  const FILES = {
    'math.ts': `export const up = ${plain('return n + 1;')}, down = ${plain('return n - 1;', "title: 'Down', annotations: { idempotentHint: true },")};`,
    'up.tool.js': "module.exports = { getMetadata: () => ({ id: 'up' }), execute: () => 'older' };",
  };
  const cases = (value) =>
    JSON.stringify({ version: 1, cases: [{ name: 'one', params: {}, expect: { value } }] });

  it('offers each to agents, and an older script keeps its name', async () => {
    const { client, tools, call } = await connect(makeFolder(FILES), makeFolder());
    try {
      const offered = await tools();
      const [down, up, renamed, ...others] = Object.keys(offered).sort();
      assert.deepEqual([down, up, others], ['down', 'up', []]);
      assert.deepEqual([offered.down.title, offered.down.annotations.idempotentHint], ['Down', true]);
      const results = [await call('down', { n: 5 }), await call(renamed, { n: 5 }), await call('up', {})];
      assert.deepEqual(results.map(textOf), ['4', '6', 'older']);
    } finally {
      await client.close();
    }
  });

  it('has cases for each, which move with it, and one set of grants', async () => {
    const root = makeFolder({ ...FILES, 'math.up.cases.json': cases(2), 'math.down.cases.json': cases(0) });
    const { json } = commandLine(root);
    const passed = async (...targets) => (await json(['test', ...targets])).document.passed;
    assert.deepEqual([await passed('math.ts'), await passed('down')], [2, 1]);
    assert.equal((await json(['grant', 'math.ts', '--allow-net', 'example.com'])).code, 0);
    assert.equal((await json(['move', 'math.ts', 'sums.ts'])).code, 0);
    assert.equal(await passed(), 2);
    fs.renameSync(`${root}/sums.up.cases.json`, `${root}/sums.cases.json`);
    const { cases: results } = (await json(['test', 'sums.cases.json'])).document;
    assert.match(results[0].message, /sums\.ts has 2 tools/);
  });
});
