import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { toolSource } from '../editor/support/tools';
import { eventually, until } from '../editor/support/until';
import { eidos, tool } from '../run/setup';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';
import { connect, textOf } from './client';

const takes = (name, type) => ({ parameters: { required: [name], properties: { [name]: { type } } } });
const NOISY = `console.log('{"jsonrpc":"2.0"'); process.stdout.write('raw\\n'); return { hello: params.name };`;
const SLOW = `context.onProgress({ step: 1, total: 2, message: 'half' });
  await new Promise((resolve) => context.signal.addEventListener('abort', resolve));
  console.log('told to stop'); await new Promise(() => {});`;

describe('toolcrib mcp', () => {
  let root, home, agent;
  before(async () => {
    home = makeFolder();
    root = makeFolder({
      'greet.tool.js': toolSource('greet', NOISY, takes('name', 'string')),
      'greet.manual.md': '\ufeff# Greeting',
      'slow.tool.js': toolSource('slow', SLOW),
      'peek.tool.js': toolSource('peek', 'return require("fs").readFileSync("greet.manual.md").length;'),
      'env.tool.js': toolSource('env', 'return [process.env.API_KEY, process.env.OTHER];', {
        environment: { properties: { API_KEY: { type: 'string' } } },
      }),
      'bytes.tool.js': toolSource(
        'bytes',
        'return params.big ? "x".repeat(9 << 20) : Buffer.from("89504e470d0a1a0a00", "hex");',
      ),
      'main.ts': eidos('export const main = (list: number[]) => list.map((n) => n * 2);', {
        inputJSONSchema: { type: 'array' },
        outputJSONSchema: { type: 'array', items: { type: 'number' } },
      }),
      'computed.tool.js': tool('return 1;', 'getSchema: () => ({ properties: { [process.platform]: {} } })'),
      'unparsed.tool.js': 'module.exports = { getMetadata( {',
      'mistyped.tool.js': toolSource('mistyped', 'return 1;', takes('a', 'strnig')),
    });
    agent = await connect(root, home, '--env', 'API_KEY=given', '--env', 'OTHER=1');
  });
  after(() => agent.client.close());
  afterEach(() => assert.deepEqual(agent.seen.errors, []));

  it('lists and calls tools of both formats, whatever they print and whichever others are broken', async () => {
    // On a slow machine the computed schema comes after the first listing.
    await until('the computed schema', async () => (await agent.tools()).computed);
    const tools = await agent.tools();
    assert.deepEqual(Object.keys(tools), ['bytes', 'computed', 'env', 'greet', 'main', 'peek', 'slow']);
    assert.deepEqual(Object.keys(tools.computed.inputSchema.properties), [process.platform]);
    assert.deepEqual(await agent.call('greet', { name: 'Ada' }), {
      content: [{ type: 'text', text: '{"hello":"Ada"}' }],
      structuredContent: { hello: 'Ada' },
    });
    assert.deepEqual((await agent.call('main', { input: [1, 2] })).structuredContent, { result: [2, 4] });
    assert.equal((await agent.call('bytes', {})).content[0].mimeType, 'image/png');
    assert.equal(textOf(await agent.call('env', {})), '["given",null]');
    await eventually(() =>
      assert.match(agent.seen.stderr, /mistyped.tool.js is not offered[^]*\[greet\] raw/),
    );
  });

  it('gives failures as isError, with the hint', async () => {
    for (const [name, input, expected] of [
      ['greet', { name: 1 }, /^INVALID_PARAMS: .*name[^]*Hint: /],
      ['gret', {}, /^NOT_FOUND: .*Did you mean "greet"/],
      ['unparsed', {}, /^INVALID_SCRIPT: [^]*unparsed.tool.js:1/],
      ['bytes', { big: true }, /^TOO_LARGE: .*8 MiB/],
    ]) {
      const result = await agent.call(name, input);
      assert.equal(result.isError, true);
      assert.match(textOf(result), expected);
    }
  });

  it('sees a new grant at its next call', async () => {
    assert.match(textOf(await agent.call('peek', {})), /^PERMISSION_DENIED[^]*Hint: toolcrib grant peek/);
    await commandLine(root, { home }).run(['grant', 'peek', '--allow-read', 'greet.manual.md']);
    assert.equal(textOf(await agent.call('peek', {})), '13');
  });

  it('serves manuals, and nothing else, as resources', async () => {
    const { resources } = await agent.client.listResources();
    assert.deepEqual(
      resources.map(({ uri }) => uri),
      ['manual://greet'],
    );
    assert.equal((await agent.client.readResource(resources[0])).contents[0].text, '# Greeting');
    await assert.rejects(agent.client.readResource({ uri: `file://${root}/greet.tool.js` }), {
      code: -32002,
    });
  });

  it('reports progress, and stops a cancelled call', async () => {
    const controller = new AbortController();
    const reports = [];
    const onprogress = (report) => reports.push(report) && controller.abort();
    await assert.rejects(agent.call('slow', {}, { onprogress, signal: controller.signal }));
    assert.deepEqual(reports, [{ progress: 1, total: 2, message: 'half' }]);
    await until('the script to hear of it', () => agent.seen.stderr.includes('told to stop'));
  });

  it('cancels only the call that is named', async () => {
    const controllers = [new AbortController(), new AbortController()];
    const stops = () => agent.seen.stderr.split('told to stop').length;
    const before = stops();
    let started = 0;
    const calls = controllers.map(({ signal }) =>
      assert.rejects(agent.call('slow', {}, { onprogress: () => started++, signal })),
    );
    await until('both to start', () => started === 2);
    controllers[0].abort();
    await until('the first to stop', () => stops() > before);
    assert.equal(textOf(await agent.call('greet', { name: 'Ada' })), '{"hello":"Ada"}');
    assert.equal(stops(), before + 1);
    controllers[1].abort();
    await Promise.all([...calls, until('the second to stop', () => stops() === before + 2)]);
  });

  it('announces a saved, an added and a removed script, and runs the new code', async () => {
    const after = async (change) => {
      await agent.tools();
      const before = agent.seen.changes;
      change();
      await until('list_changed', () => agent.seen.changes > before);
      return agent.tools();
    };
    const save = (body) =>
      writeFiles(root, { 'greet.tool.js': toolSource('greet', body, takes('n', 'number')) });
    assert.deepEqual((await after(() => save('return params.n + 1;'))).greet.inputSchema.required, ['n']);
    assert.equal(textOf(await agent.call('greet', { n: 1 })), '2');
    save('return params.n + 2;');
    assert.equal(textOf(await agent.call('greet', { n: 1 })), '3');
    const field = (name) =>
      writeFiles(root, { 'schema.js': `module.exports = { properties: { ${name}: {} } };` });
    field('old');
    await after(() =>
      writeFiles(root, { 'imports.tool.js': tool('return 1;', 'getSchema: () => require("./schema")') }),
    );
    await until('the imported schema', async () => (await agent.tools()).imports);
    await after(() => field('fresh'));
    await eventually(async () =>
      assert.deepEqual((await agent.tools()).imports.inputSchema.properties, { fresh: {} }),
    );
    fs.mkdirSync(path.join(root, 'a/b'), { recursive: true });
    assert.ok((await after(() => writeFiles(root, { 'a/b/late.tool.js': tool('return 1;') }))).late);
    assert.equal((await after(() => fs.rmSync(path.join(root, 'a'), { recursive: true }))).late, undefined);
  });

  it('refuses a malformed call and an unknown method as protocol errors', async () => {
    await assert.rejects(agent.call('env', [1]), { code: -32602 });
    await assert.rejects(agent.client.listPrompts(), { code: -32601 });
  });

  it('takes null for no arguments', async () => {
    assert.deepEqual(await agent.call('env', null), await agent.call('env', {}));
  });

  it('refuses an oversized request and goes on', async () => {
    await assert.rejects(agent.call('env', { text: 'x'.repeat(34 << 20) }), /TOO_LARGE.*33 MiB/);
    assert.equal((await agent.call('env', {})).isError, undefined);
  });

  it('answers broken lines and what was asked before its input ended, then exits', async () => {
    const input =
      '\ufeff{"jsonrpc":"2.0","id":1,"method":"ping"}\r\n\n{"id":2,oops\n{"jsonrpc":"2.0","id":3,"method":"ping"}';
    const { code, stdout } = await commandLine(root, { home }).run(['mcp'], { input });
    const answers = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    assert.deepEqual(answers.map(({ id, error }) => `${id} ${error?.code ?? 'ok'}`).sort(), [
      '1 ok',
      '2 -32700',
      '3 ok',
    ]);
    assert.equal(code, 0);
  });
});
