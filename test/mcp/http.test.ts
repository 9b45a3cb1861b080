import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { guardFor } from '../../src/frontends/mcp/http-guard';
import { MCP_LIMITS } from '../../src/frontends/mcp/limits';
import { toolSource } from '../editor/support/tools';
import { eventually, until } from '../editor/support/until';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';
import { startHttp } from './clients';

const rpc = (method, params?, id = 1) => ({ jsonrpc: '2.0', id, method, params });
const INITIALIZE = rpc('initialize', {
  protocolVersion: '2025-06-18',
  capabilities: {},
  clientInfo: { name: 'test', version: '1' },
});

describe('toolcrib mcp --http', () => {
  let root, home, server;
  before(async () => {
    root = makeFolder({
      'echo.tool.js': toolSource('echo', 'return params;'),
      'wait.tool.js': toolSource(
        'wait',
        'await new Promise((done) => context.signal.addEventListener("abort", done));',
      ),
    });
    server = await startHttp(
      root,
      (home = makeFolder()),
      '--token',
      'sesame',
      '--allow-host',
      'tools.example',
    );
  });
  after(() => server.stop());

  /** Resolves at the head of the response. */
  async function open(body, headers = {}, { method = 'POST', url = server.url } = {}) {
    const usual = {
      authorization: 'Bearer sesame',
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    };
    const request = http.request(url, { method, headers: { ...usual, ...headers }, agent: false });
    request.end(typeof body === 'object' ? JSON.stringify(body) : body);
    const [response] = await once(request, 'response');
    request.on('error', () => {});
    return response.on('error', () => {});
  }
  async function post(...args) {
    const response = await open(...args);
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  const newSession = async () => ({ 'mcp-session-id': (await post(INITIALIZE)).headers['mcp-session-id'] });

  it('says where it listens, and not a token that it was given', () =>
    assert.match(server.printed.stdout, /^listening on http:\/\/127\.0\.0\.1:\d+\/mcp\n$/));

  it('lets in only its token, its own names and its own origins', async () => {
    for (const [headers, status] of [
      [{}, 200],
      [{ host: 'localhost:9', origin: 'http://localhost:5173' }, 200],
      [{ host: 'Tools.Example' }, 200],
      [{ authorization: '' }, 401],
      [{ authorization: 'Bearer sesam' }, 401],
      [{ host: 'other.example' }, 403],
      [{ host: 'localhost.other.example' }, 403],
      [{ host: 'other.example@localhost' }, 403],
      [{ origin: 'https://other.example' }, 403],
      [{ origin: 'null' }, 403],
      [{ 'content-type': 'text/plain' }, 415],
      [{ 'mcp-session-id': 'unknown' }, 404],
    ])
      assert.equal((await post(rpc('ping'), headers)).status, status, JSON.stringify(headers));
  });

  it('takes any address as the Host beyond loopback, but not as the Origin', () => {
    const guard = (isLoopback, headers) => () => guardFor({ hosts: [], isLoopback })({ headers });
    guard(false, { host: '192.0.2.7:8001' })();
    assert.throws(guard(true, { host: '192.0.2.7:8001' }), /Host/);
    assert.throws(guard(false, { host: 'other.example' }), /Host/);
    assert.throws(guard(false, { host: '192.0.2.7', origin: 'http://192.0.2.8' }), /Origin/);
  });

  it('names the cause of a bad request, and goes on', async () => {
    assert.match((await post('{oops')).body, /-32700/);
    assert.equal((await post('null')).status, 400);
    assert.match((await post('{}', {}, { url: new URL('/sse', server.url) })).body, /The server is at \/mcp/);
    assert.equal((await post('{}', {}, { method: 'PUT' })).status, 405);
    const large = await post('{', { 'content-length': MCP_LIMITS.requestBytes + 1 });
    assert.deepEqual([large.status, /33 MiB/.test(large.body)], [413, true]);
    const answer = await post(rpc('tools/call', { name: 'echo', arguments: { text: 'é'.repeat(1 << 20) } }));
    assert.equal(
      JSON.parse(/^data: (.*)/m.exec(answer.body)[1]).result.structuredContent.text.length,
      1 << 20,
    );
  });

  it('refuses a large request while others hold too much, and takes a small one', async () => {
    const large = JSON.stringify(rpc('ping', { pad: 'x'.repeat(1 << 20) }));
    const piece = Buffer.alloc(MCP_LIMITS.bytesAtOnce / 4 - 1000, ' ');
    const unfinished = Array.from({ length: 4 }, () => {
      const request = http.request(server.url, {
        method: 'POST',
        headers: { authorization: 'Bearer sesame' },
        agent: false,
      });
      return [request.on('error', () => {}), new Promise((sent) => request.write(piece, sent))];
    });
    await Promise.all(unfinished.map(([, sent]) => sent));
    // One turn of the server for each piece that the system may still hold.
    for (let turn = 0; turn < 20; turn++) assert.equal((await post(rpc('ping'))).status, 200);
    assert.equal((await post(large, { connection: 'keep-alive' })).status, 429);
    for (const [request] of unfinished) request.destroy();
    await eventually(async () => assert.equal((await post(large)).status, 200));
  });

  it('bounds the calls in flight, and frees a place and a connection at each cancellation', async () => {
    const session = await newSession();
    const ids = Array.from({ length: MCP_LIMITS.callsAtOnce }, (_, at) => at + 10);
    const waiting = [];
    for (const id of ids) waiting.push(await open(rpc('tools/call', { name: 'wait' }, id), session));
    const echo = async () =>
      (await post(rpc('tools/call', { name: 'echo', arguments: { n: 7 } }), session)).body;
    assert.match(await echo(), /TOO_LARGE: The server already has 256 calls/);
    await eventually(async () => {
      const { calls } = (await commandLine(root, { home }).json(['calls', 'echo', '--failed'])).document;
      assert.deepEqual([calls[0].params, calls[0].outcome.error.code], [{ n: 7 }, 'TOO_LARGE']);
    });
    for (const requestId of ids.toReversed())
      await post({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } }, session);
    await Promise.all(waiting.map((response) => text(response)));
    await eventually(async () => assert.match(await echo(), /"structuredContent":\{"n":7\}/));
  });

  it("tells each client of a change that another's listing found, and keeps a listening client's session", async () => {
    const [listener, idle] = [await newSession(), await newSession()];
    await post(rpc('tools/list'), listener);
    let heard = '';
    const stream = (await open(undefined, listener, { method: 'GET' })).on(
      'data',
      (piece) => (heard += piece),
    );
    for (let count = 0; count < MCP_LIMITS.sessions; count++) await newSession();
    assert.equal((await post(rpc('ping'), idle)).status, 404);
    writeFiles(root, { 'deep/down/late.tool.js': toolSource('late', 'return 1;') });
    assert.match((await post(rpc('tools/list'))).body, /"late"/);
    await until('the announcement', () => heard.includes('notifications/tools/list_changed'));
    assert.equal((await post(undefined, listener, { method: 'DELETE' })).status, 200);
    await until('its stream to end', () => stream.readableEnded);
  });

  it('needs no token with --no-token, and refuses flags that make no sense', async () => {
    const free = await startHttp(root, makeFolder(), '--no-token');
    const { status } = await post(rpc('ping'), { authorization: '' }, free).finally(free.stop);
    assert.deepEqual([status, free.token], [200, undefined]);
    for (const [flags, expected] of [
      ['--http --port 0 --no-token --host 0.0.0.0', /--no-token is for loopback only/],
      ['--http --port 0 --token=', /The token must be .* not empty/],
      [`--http --port ${server.url.port}`, /another program has that port/],
      ['--port 0', /go with --http/],
    ]) {
      const { code, stdout, stderr } = await commandLine(root).run(['mcp', ...flags.split(' ')]);
      assert.deepEqual([code > 0, stdout], [true, '']);
      assert.match(stderr, expected);
    }
  });
});
