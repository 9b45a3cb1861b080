import assert from 'node:assert/strict';
import { toolSource } from '../editor/support/tools';
import { until } from '../editor/support/until';
import { eidos } from '../run/setup';
import { configOf, COUNTER, plainServer } from '../servers/setup';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { connect, textOf } from './client';

const TEXT = { type: 'string' };
const echo = (name, parameters?) => toolSource(name, 'return params;', { parameters });
const BLOCKS = [
  { type: 'text', text: 'Two pins', annotations: { priority: 1 } },
  { type: 'image', mimeType: 'image/png', data: 'aW1n' },
  { type: 'audio', mimeType: 'audio/wav', data: 'd2F2' },
  { type: 'resource', resource: { uri: 'pins://all', text: 'a, b' } },
  { type: 'resource_link', uri: 'pins://a', name: 'a' },
];

describe('what an agent is offered and sent', () => {
  let root, home, agent;
  before(async () => {
    home = makeFolder();
    root = makeFolder({
      'echo.tool.js': echo('echo'),
      'mirror.js': `export const mirror = { description: 'Mirrors.', inputSchema: { type: 'object' }, execute: (input) => input };`,
      'parcel.tool.js': echo('parcel', {
        required: ['size'],
        properties: {
          size: { type: 'object' },
          count: { type: 'integer' },
          note: TEXT,
          tags: { type: 'array' },
        },
      }),
      'travel/trips.tool.js': echo('trips', { properties: { 'leaves>': TEXT, 'stops[]': TEXT, 城市: TEXT } }),
      'travel/wipe.tool.js': `module.exports = { getSchema: () => ({}), execute: () => ({ content: [{ type: 'image', mimeType: 'image/png', data: Buffer.from('img') }] }),
        getMetadata: () => ({ id: 'wipe', title: 'Wipe it', annotations: { destructiveHint: true, idempotentHint: 'yes' } }) };`,
      'main.ts': eidos('export const main = () => 1;', {
        title: 'The one',
        annotations: { openWorldHint: true },
      }),
    });
    agent = await connect(root, home);
  });
  after(() => agent.client.close());

  it('has the declared titles and hints, and others that follow the grants', async () => {
    const { echo, wipe, main } = await agent.tools();
    assert.deepEqual(echo.annotations, { readOnlyHint: true, openWorldHint: false });
    assert.deepEqual(
      [main.title, main.annotations],
      ['The one', { readOnlyHint: true, openWorldHint: true }],
    );
    assert.deepEqual(
      [wipe.title, wipe.annotations],
      ['Wipe it', { readOnlyHint: false, openWorldHint: false, destructiveHint: true }],
    );
    for (const [grant, openWorldHint] of [
      ['--allow-write=travel', false],
      ['--allow-net=localhost:1', true],
    ]) {
      const before = agent.seen.changes;
      await commandLine(root, { home }).run(['grant', 'echo', grant]);
      await until('the announcement', () => agent.seen.changes > before);
      assert.deepEqual((await agent.tools()).echo.annotations, { readOnlyHint: false, openWorldHint });
    }
  });

  it('passes content blocks on, beside the structured content', async () => {
    assert.deepEqual(await agent.call('echo', { content: BLOCKS }), {
      content: BLOCKS,
      structuredContent: { content: BLOCKS },
    });
    const whole = { content: BLOCKS, structuredContent: { pins: 2 } };
    assert.deepEqual(await agent.call('echo', whole), { content: BLOCKS, structuredContent: whole });
    assert.deepEqual(await agent.call('mirror', whole), whole);
    assert.deepEqual((await agent.call('wipe', {})).content, [BLOCKS[1]]);
    assert.deepEqual((await agent.call('echo', BLOCKS[2])).content, [BLOCKS[2]]);
    assert.equal(textOf(await agent.call('echo', { content: [BLOCKS[0]], page: 2 })), 'Two pins\n{"page":2}');
    const failed = await agent.call('echo', { isError: true, content: BLOCKS.slice(0, 2) });
    assert.deepEqual([failed.isError, failed.content.slice(1)], [true, [BLOCKS[1]]]);
    assert.match(failed.content[0].text, /^TOOL_FAILED: Two pins\n/);
  });

  it('gives an older client only the blocks that its revision has', async () => {
    const audio = {
      type: 'resource',
      resource: { uri: 'audio://result/2', mimeType: 'audio/wav', blob: 'd2F2' },
    };
    const link = { type: 'text', text: 'a: pins://a' };
    for (const [protocolVersion, content] of [
      ['2024-11-05', [BLOCKS[0], BLOCKS[1], audio, BLOCKS[3], link]],
      ['2025-03-26', [...BLOCKS.slice(0, 4), link]],
      ['2025-06-18', BLOCKS],
    ]) {
      const { child, printed, ended } = commandLine(root, { home }).start(['mcp'], { input: null });
      const ask = async (id, method, params) => {
        child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
        await until(method, () => printed.stdout.split('\n').length > id);
        return JSON.parse(printed.stdout.split('\n')[id - 1]).result;
      };
      try {
        await ask(1, 'initialize', {
          protocolVersion,
          capabilities: {},
          clientInfo: { name: 'old', version: '1' },
        });
        const result = await ask(2, 'tools/call', { name: 'echo', arguments: { content: BLOCKS } });
        assert.deepEqual(result.content, content);
      } finally {
        child.stdin.end();
        await ended;
      }
    }
  });

  it('sends as JSON what only looks like content', async () => {
    for (const value of [
      { content: [] },
      { content: [BLOCKS[0], { type: 'paragraph' }] },
      { content: [{ ...BLOCKS[1], data: 'not base64!' }] },
      { type: 'text', text: 'a field', maxLength: 9 },
    ])
      assert.deepEqual(JSON.parse(textOf(await agent.call('echo', value))), value);
  });

  it('decodes text and drops null for an agent, and for no one else', async () => {
    const sent = { size: '{"w":30}', count: '2', note: '7', tags: null };
    const meant = { size: { w: 30 }, count: 2, note: '7' };
    assert.deepEqual((await agent.call('parcel', sent)).structuredContent, meant);
    assert.deepEqual((await agent.call('parcel', JSON.stringify(sent))).structuredContent, meant);
    const { document } = await commandLine(root, { home }).json([
      'run',
      'parcel',
      '--params',
      JSON.stringify(sent),
    ]);
    assert.equal(document.error.code, 'INVALID_PARAMS');
  });

  it('shows safe property names, and takes those and the originals', async () => {
    const { properties } = (await agent.tools()).trips.inputSchema;
    assert.deepEqual(Object.keys(properties), ['leaves_', 'stops_', 'field_']);
    const { structuredContent } = await agent.call('trips', { leaves_: '9', 'stops[]': 'x', field_: '上海' });
    assert.deepEqual(structuredContent, { 'leaves>': '9', 'stops[]': 'x', 城市: '上海' });
  });

  it('serves with --only the tools that match by name or by path, and runs no other', async () => {
    const some = await connect(root, home, '--only', '{ec,zz}*', '--only', 'travel/t*', '--only', 'wpie');
    try {
      assert.deepEqual(Object.keys(await some.tools()), ['echo', 'trips']);
      await until('the warning', () => some.seen.stderr.includes('No tool matches'));
      assert.deepEqual(some.seen.stderr.match(/--only ".*"/g), ['--only "wpie"']);
      assert.match(textOf(await some.call('wipe', {})), /^NOT_FOUND/);
    } finally {
      await some.client.close();
    }
  });
});

describe("another server's tools", () => {
  it('are not asked for where --only cannot match them', async () => {
    const root = makeFolder({
      ...configOf({ tally: { file: 'tally.js' }, other: { file: 'other.js' } }),
      'tally.js': plainServer(COUNTER, 'console.error("tally is up");'),
      'other.js': plainServer(COUNTER, 'console.error("other is up");'),
    });
    const agent = await connect(root, makeFolder(), '--only', '{ta,zz}*', '--only', 'billing/**');
    try {
      await until('the server', async () => (await agent.tools()).tally_count);
      assert.match(textOf(await agent.call('other_count', {})), /^NOT_FOUND/);
      await until('its log', () => agent.seen.stderr.includes('tally is up'));
      assert.doesNotMatch(agent.seen.stderr, /other is up/);
    } finally {
      await agent.client.close();
    }
  });

  it('give their results unchanged, and are chosen by --only under either name', async () => {
    const root = makeFolder({
      ...configOf({ tally: { file: 'tally.js' } }),
      'tally.js': plainServer({ ...COUNTER, peek: 'return count;', reset: 'return (count = 0);' }),
    });
    const agent = await connect(root, makeFolder(), '--only', 'tally_c*', '--only', 'tally/p*');
    try {
      await until('the server', async () => (await agent.tools()).tally_count);
      assert.deepEqual(Object.keys(await agent.tools()), ['tally_count', 'tally_peek']);
      assert.deepEqual(await agent.call('tally_count', { by: '2' }), {
        content: [{ type: 'text', text: '2' }],
      });
    } finally {
      await agent.client.close();
    }
  });
});

describe('toolcrib mcp at its limits', () => {
  it('lists in pages what one answer cannot hold', async () => {
    const names = Array.from({ length: 12 }, (_, at) => `t${at + 10}`);
    const large = (name) => [`${name}.tool.js`, toolSource(name, '', { description: 'x'.repeat(1e6) })];
    const { client } = await connect(makeFolder(Object.fromEntries(names.map(large))), makeFolder());
    try {
      const first = await client.listTools();
      const second = await client.listTools({ cursor: first.nextCursor });
      assert.deepEqual(
        [...first.tools, ...second.tools].map(({ name }) => name),
        names,
      );
      assert.deepEqual([first.tools.length, second.nextCursor], [8, undefined]);
      await assert.rejects(client.listTools({ cursor: 'gone' }), { code: -32602 });
    } finally {
      await client.close();
    }
  });

  describe('with a client that does not read its logs', () => {
    async function flooded() {
      const body = 'for (let n = 0; n < 600; n++) console.log("x".repeat(10000)); return "done";';
      const server = commandLine(makeFolder({ 'flood.tool.js': toolSource('flood', body) })).start(['mcp'], {
        input: null,
      });
      server.child.stderr.pause();
      server.child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"flood"}}\n');
      await until('the answer', () => server.printed.stdout.includes('done'));
      return server;
    }

    it('keeps little, and says what it dropped', async () => {
      const { child, printed, ended } = await flooded();
      child.stderr.resume();
      await until('the note', () => /\d+ log messages were dropped/.test(printed.stderr)).finally(() =>
        child.stdin.end(),
      );
      assert.ok((await ended).stderr.length < 3e6);
    });

    it('still exits', async () => {
      const { child } = await flooded();
      child.stdin.end();
      await until('the exit', () => child.exitCode === 0).finally(() => child.kill('SIGKILL'));
    });
  });
});
