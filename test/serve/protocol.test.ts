import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { BODY_BYTES } from '../../src/frontends/serve/request';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { serve, TOKEN } from './serving';

const DOUBLE = `module.exports = {
  getMetadata: () => ({ name: 'double', description: 'Doubles a number.' }),
  getSchema: () => ({ type: 'object', properties: { n: { type: 'number' } }, required: ['n'] }),
  execute: async ({ n }) => ({ twice: 2 * n }),
};`;

describe('toolcrib serve', function () {
  this.timeout(60_000);
  const workspace = makeFolder({ 'double.tool.js': DOUBLE });
  let server: Awaited<ReturnType<typeof serve>>;
  before(
    async () =>
      (server = await serve(workspace, ['--max-sessions', '3', '--unconfined'], { TOOLCRIB_TOKEN: TOKEN })),
  );
  afterEach(() => server.ask('cleanup'));
  after(() => server.stop());

  const create = (key?: string) => server.ask('create_from_pool', { meta: key && { session_ctx_id: key } });
  const call = (identity, tool_name, args) =>
    server.ask('call_tool', { identity, tool_name, arguments: args });
  const shell = (identity, command) => call(identity, 'run_shell_command', { command });

  it('takes a sandbox from its creation to its release', async () => {
    assert.deepEqual(await server.ask('get_session_mapping', { session_ctx_id: 's_u' }), []);
    const identity = await create('s_u');
    assert.doesNotMatch(identity, /^session-/);
    assert.deepEqual(await server.ask('get_session_mapping', { session_ctx_id: 's_u' }), [identity]);
    assert.deepEqual(await server.ask('list_session_keys'), ['s_u']);
    const info = await server.ask('get_info_async', { args: identity });
    assert.deepEqual([info.container_name, info.meta], [identity, { session_ctx_id: 's_u' }]);
    assert.match(info.version, /runtime-sandbox-base:/);

    const answers = [];
    for (const route of [
      'check_health',
      'stop',
      'get_status',
      'start',
      'get_status',
      'release',
      'release',
      'get_status',
    ]) {
      answers.push(await server.ask(route, { identity }));
    }
    assert.deepEqual(answers, [true, true, 'exited', true, 'running', true, false, null]);
    assert.deepEqual(await server.ask('list_session_keys'), []);
  });

  it("takes the first argument of AgentScope 1.1's async methods as args", async () => {
    const args = await server.ask('create_from_pool_async', { args: 'base' });
    assert.equal(await server.ask('stop_async', { args }), true);
    assert.equal(await server.ask('get_status_async', { args }), 'exited');
    assert.match((await server.post('create_async', { args: 'gui' })).detail, /gui/);
    const keyed = await create('key');
    assert.deepEqual(await server.ask('get_session_mapping_async', { args: 'key' }), [keyed]);
  });

  it('gives one sandbox to requests for one key, and a new one to each without a key', async () => {
    const replies = await Promise.all(
      Array.from({ length: 20 }, () =>
        server.post('create_from_pool', { sandbox_type: 'base_async', meta: { session_ctx_id: 'k' } }),
      ),
    );
    assert.equal(new Set(replies.map(({ data }) => data)).size, 1);
    assert.equal(replies.filter(({ reused }) => !reused).length, 1);
    assert.notEqual(await create(), await create());
    assert.deepEqual(await server.ask('list_session_keys'), ['k']);

    const full = await server.post('create_from_pool');
    assert.deepEqual([full.status, full.data], [200, null]);
    assert.match(full.detail, /limit is 3 sessions/);
  });

  it('lists tools by group, and answers every call with an MCP result', async () => {
    const identity = await server.ask('create', { environment: { COLOUR: 'teal' } });
    const { generic } = await server.ask('list_tools', { identity, tool_type: null });
    assert.deepEqual(Object.keys(generic), ['run_shell_command', 'run_ipython_cell', 'double']);
    assert.deepEqual(generic.double.json_schema.function.parameters.required, ['n']);
    assert.deepEqual(await server.ask('list_tools', { identity, tool_type: 'other' }), { other: {} });

    assert.deepEqual(await shell(identity, 'echo $COLOUR$TOOLCRIB_TOKEN; exit 3'), {
      content: [
        { type: 'text', text: 'teal\n', description: 'stdout' },
        { type: 'text', text: '3', description: 'returncode' },
      ],
      isError: false,
    });
    assert.deepEqual(await call(identity, 'double', { n: 4 }), {
      content: [{ type: 'text', text: '{"twice":8}' }],
      isError: false,
    });
    for (const [name, args, said] of [
      ['double', {}, /^INVALID_PARAMS/],
      ['dubble', {}, /^NOT_FOUND/],
      ['run_shell_command', { command: '' }, /must not be empty/],
    ] as const) {
      const { isError, content } = await call(identity, name, args);
      assert.equal(isError, true);
      assert.match(content[0].text, said);
    }
    const added = await server.ask('add_mcp_servers', {
      identity,
      server_configs: { mcpServers: { broken: { command: 'false' } } },
    });
    assert.equal(added.isError, true);
    assert.match(added.content[0].text, /broken/);
  });

  it('needs the token for all but health, and checks route and method first', async () => {
    assert.equal((await (await fetch(`${server.url}/health`)).json()).status, 'healthy');
    for (const token of ['', 'wrong', `${TOKEN}x`])
      assert.equal((await server.post('cleanup', {}, token)).status, 401);
    assert.equal(
      (await fetch(`${server.url}/cleanup`, { method: 'POST' })).headers.get('www-authenticate'),
      'Bearer',
    );
    assert.equal((await server.post('constructor', {}, '')).status, 404);
    assert.equal((await fetch(`${server.url}/cleanup`)).status, 405);
  });

  it('names what is wrong with a request, and goes on', async () => {
    const identity = await create('../x');
    const faults: [string, unknown, RegExp][] = [
      ['create_from_pool', '{"sandbox_type":', /not JSON/],
      ['create_from_pool', '[]', /JSON object/],
      ['create_from_pool', { sandbox_type: 'gui' }, /no sandbox type "gui".*base, filesystem, browser/],
      ['create_from_pool', { kind: 'base' }, /no argument "kind"/],
      ['create_from_pool', { meta: { session_ctx_id: 7 } }, /session_ctx_id must be text/],
      ['create', { mount_dir: workspace }, /mount_dir is refused/],
      ['create', { storage_path: workspace }, /storage_path is refused/],
      ['get_info', {}, /identity is missing/],
      ['get_info', { identity: '../x' }, /no sandbox "..\/x"/],
      ['call_tool', { identity: '../x', tool_name: 'double' }, /no sandbox/],
      ['call_tool', { identity, tool_name: 'run_shell_command' }, /command is missing/],
    ];
    for (const [route, body, said] of faults) {
      const { status, detail } = await server.post(route, body);
      assert.equal(status, 500, detail);
      assert.match(detail, said);
    }
    assert.equal((await shell(identity, 'echo still here')).content[0].text, 'still here\n');
  });

  it('refuses a huge body, whether or not it declares its size', async () => {
    const { status, detail } = await server.post('cleanup', ' '.repeat(BODY_BYTES + 1));
    assert.equal(status, 413);
    assert.match(detail, /over 33 MiB/);

    const request = http.request(`${server.url}/cleanup`, {
      method: 'POST',
      headers: { authorization: `Bearer ${TOKEN}` },
    });
    request.write(Buffer.alloc(BODY_BYTES + 1));
    const [response] = await once(request, 'response');
    request.destroy();
    assert.equal(response.statusCode, 413);
    assert.deepEqual(await server.ask('list_session_keys'), []);
  });

  it('makes a token if it has none, binds loopback, and ends cleanly during a call', async () => {
    const own = await serve(workspace, ['--unconfined'], { TOOLCRIB_TOKEN: '' });
    try {
      const [, token] = /^listening on http:\/\/127\.0\.0\.1:\d+\ntoken: (\w{48})\n$/.exec(
        own.printed.stdout,
      );
      const { data: identity } = await own.post('create', {}, token);
      const run = (command) =>
        own.post('call_tool', { identity, tool_name: 'run_shell_command', arguments: { command } }, token);
      const cut = assert.rejects(run('touch begun; sleep 600'));
      await run('until [ -e begun ]; do sleep 0.05; done');
      assert.equal((await own.stop()).code, 0);
      await cut;
    } finally {
      await own.stop();
    }
  });

  it('does not start with an empty token or host, or on a port that is taken', async () => {
    const { run } = commandLine(workspace);
    for (const flag of ['--token', '--host'])
      assert.equal((await run(['serve', '--port', '0', flag, ''])).code, 2);
    const { code, stderr } = await run(['serve', '--port', new URL(server.url).port]);
    assert.equal(code, 1);
    assert.match(stderr, /another program has that port/);
  });
});
