import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { SandboxService } from '../../../src/frontends/library/sessions';

const IDS = { sessionId: 's', userId: 'u' };
const listed = (name: string) => ({
  name,
  json_schema: { function: { name, parameters: { properties: {} } } },
});

/** A manager with AgentScope's habits: each creation makes a new sandbox. A test replaces the routes it needs to. */
async function startManager() {
  const boxes = new Map<string, { type: string; key?: string }>();
  const requests = [];
  const create = ({ sandbox_type, meta }) => {
    const id = `box${requests.length}-${boxes.size}`;
    boxes.set(id, { type: sandbox_type, key: meta?.session_ctx_id });
    return id;
  };
  const routes: Record<string, (body, response: http.ServerResponse) => unknown> = {
    create,
    create_from_pool: create,
    get_session_mapping: ({ session_ctx_id }) =>
      [...boxes.keys()].filter((id) => boxes.get(id).key === session_ctx_id),
    get_info: ({ identity }) => ({
      version: `database.test/runtime-sandbox-${boxes.get(identity).type}:latest`,
    }),
    release: ({ identity }) => boxes.delete(identity),
    list_tools: () => ({ playwright: { browser_navigate: listed('browser_navigate') } }),
    call_tool: () => ({ content: [{ type: 'text', text: 'no' }], isError: true }),
  };
  const server = http.createServer(async (request, response) => {
    const [route, body] = [request.url.replace('/under/', ''), await json(request)];
    requests.push({ route, body });
    try {
      const data = await routes[route](body, response);
      if (data !== undefined && !response.headersSent) response.end(JSON.stringify({ data }));
    } catch (error) {
      response.writeHead(500).end(JSON.stringify({ detail: error.message }));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => (server.close(), server.closeAllConnections());
  return {
    boxes,
    requests,
    routes,
    create,
    close,
    baseUrl: `http://127.0.0.1:${server.address().port}/under`,
  };
}

describe('the remote client', () => {
  let manager: Awaited<ReturnType<typeof startManager>>;
  let service: SandboxService;
  const connect = (...sandboxTypes: string[]) => service.connect({ ...IDS, sandboxTypes });
  beforeEach(async () => {
    manager = await startManager();
    service = new SandboxService({ baseUrl: manager.baseUrl, bearerToken: 'secret\n' });
    await service.start();
  });
  afterEach(async () => {
    await service.stop();
    manager.close();
  });

  it('adds missing types, and at stop releases only what it made', async () => {
    const theirs = manager.create({ sandbox_type: 'base', meta: { session_ctx_id: 's_u' } });
    const boxes = await connect('browser', 'base');
    assert.deepEqual(
      boxes.map(({ type }) => type),
      ['base', 'browser'],
    );
    assert.doesNotMatch(inspect(boxes, { depth: 9 }), /secret/);
    await service.stop();
    assert.deepEqual([...manager.boxes.keys()], [theirs]);
  });

  it('keeps one sandbox when another client connects at the same moment', async () => {
    let theirs: string;
    manager.routes.create_from_pool = (body) => ((theirs = manager.create(body)), manager.create(body));
    assert.deepEqual(
      (await connect('base')).map(({ id }) => id),
      [theirs],
    );
    assert.deepEqual([...manager.boxes.keys()], [theirs]);
  });

  it('does not accept the keyless sandbox of a failed pool', async () => {
    manager.routes.create_from_pool = () => manager.create({ sandbox_type: 'base', meta: null });
    await connect('browser');
    assert.deepEqual([...manager.boxes.values()], [{ type: 'browser', key: 's_u' }]);
  });

  it('leaves nothing behind when a connect fails half way', async () => {
    manager.routes.create = manager.routes.create_from_pool = (body) =>
      body.sandbox_type === 'base' ? manager.create(body) : null;
    await assert.rejects(connect('base', 'browser'), {
      code: 'REMOTE_FAILED',
      message: /could not start a browser/,
    });
    await assert.rejects(service.connect({ ...IDS, tools: ['missing'] }), { code: 'NOT_FOUND' });
    assert.equal(manager.boxes.size, 0);
  });

  it('leaves out unset options, supplies missing schemas, and tells an unknown tool from a failed one', async () => {
    const [box] = await connect('browser');
    const failed = await box.callTool('browser_wait_for', { time: 1, text: null, textGone: '' });
    assert.deepEqual(manager.requests.at(-1).body.arguments, { time: 1 });
    assert.equal(failed.error.code, 'TOOL_FAILED');
    assert.deepEqual((await box.listTools())[0].inputSchema.required, ['url']);
    assert.equal((await box.callTool('nothing')).error.code, 'NOT_FOUND');
  });

  it('turns every failure into REMOTE_FAILED with its cause, and never repeats a call', async () => {
    const [box] = await connect('base');
    const faults: [(response: http.ServerResponse) => unknown, RegExp][] = [
      [
        (response) => response.writeHead(401).end('{"detail":"Invalid credentials"}'),
        /HTTP 401. Invalid credentials/,
      ],
      [(response) => response.writeHead(502).end('Bad gateway'), /HTTP 502. Bad gateway/],
      [(response) => response.writeHead(307, { location: '/under/call_tool' }).end(), /redirects to/],
      [(response) => response.end('<html>Sign in'), /does not fit the protocol.*Sign in/],
      [(response) => response.end('{"data":"OK"}'), /does not fit the protocol/],
      [(response) => response.destroy(), /ECONNRESET/],
      [(response) => response.write('{"data":', () => response.destroy()), /ECONNRESET/],
    ];
    for (const [answer, said] of faults) {
      manager.routes.call_tool = (_body, response) => void answer(response);
      const { error } = await box.callTool('run_shell_command', { command: 'ls' });
      assert.equal(error.code, 'REMOTE_FAILED');
      assert.match(error.message, said);
    }
    assert.equal(manager.requests.filter(({ route }) => route === 'call_tool').length, faults.length);
  });

  it('stops waiting at the time limit, on cancel and at stop', async () => {
    const [box] = await connect('base');
    manager.routes.call_tool = () => undefined;
    const codeOf = async (options) =>
      (await box.callTool('run_shell_command', { command: 'ls' }, options)).error.code;
    assert.equal(await codeOf({ timeoutMs: 20 }), 'TIMEOUT');
    assert.equal(await codeOf({ signal: AbortSignal.timeout(20) }), 'CANCELLED');
    const waiting = codeOf({});
    await service.stop();
    assert.equal(await waiting, 'CANCELLED');
  });

  it('says so when a release did not happen', async () => {
    await connect('base');
    manager.routes.release = () => false;
    await assert.rejects(service.release(IDS), { code: 'REMOTE_FAILED', message: /it kept box/ });
  });

  it('is unhealthy once the service is gone, and can still be stopped', async () => {
    await connect('base');
    assert.equal(await service.health(), true);
    manager.close();
    assert.equal(await service.health(), false);
    await assert.rejects(connect('base'), { code: 'REMOTE_FAILED', message: /ECONNREFUSED/ });
  });

  it('refuses an address or a token that cannot work', async () => {
    for (const options of [
      { baseUrl: 'localhost:8000' },
      { baseUrl: manager.baseUrl, bearerToken: 'a\nb' },
    ]) {
      await assert.rejects(new SandboxService(options).start(), { code: 'REMOTE_FAILED' });
    }
  });
});
