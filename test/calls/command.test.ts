import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { openWorkspace } from '../../src/frontends/library';
import { SECRET_MASK } from '../../src/model/masker';
import { probeSandbox } from '../../src/sandbox/level';
import { toolSource } from '../editor/support/tools';
import { until } from '../editor/support/until';
import { connect, textOf } from '../mcp/client';
import { configOf, COUNTER, plainServer } from '../servers/setup';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';

const environment = { type: 'object', properties: { API_KEY: { type: 'string' } } };
const FILES = {
  'echo.tool.js': toolSource('echo', 'return params;'),
  'big.tool.js': toolSource('big', 'return "x".repeat(1e6);'),
  'login.tool.js': toolSource(
    'login',
    `const said = params.password + ' ' + process.env.API_KEY;
     console.log(said);
     if (params.fail) throw new Error(said + '!'.repeat(1e5));
     return said;`,
    { environment },
  ),
};

describe('toolcrib calls', () => {
  let root, cli;
  const calls = async (...args) => (await cli.json(['calls', ...args])).document.calls;
  async function asAgent(work, ...flags) {
    const agent = await connect(root, cli.home, ...flags);
    await work(agent).finally(() => agent.client.close());
    return agent;
  }
  beforeEach(() => (cli = commandLine((root = makeFolder(FILES)))));

  it("shows an agent's calls while its server runs, by script and after a move, until they are cleared", async () => {
    await asAgent(async ({ call }) => {
      await call('echo', { word: 'one' });
      await call('ehco', { word: 'two' });
      await until('both calls', async () => (await calls()).length === 2);
    });
    const [missed, { id, at, tool, source, client, params, outcome }] = await calls();
    assert.deepEqual([tool, source, client, params], ['echo', 'mcp', 'test', { word: 'one' }]);
    assert.deepEqual([outcome.ok, outcome.value], [true, { word: 'one' }]);
    assert.ok(id !== missed.id && Date.parse(at) <= Date.parse(missed.at));
    assert.deepEqual([missed.tool, missed.outcome.error.code], ['ehco', 'NOT_FOUND']);
    assert.deepEqual(await calls('--failed'), [missed]);
    assert.deepEqual(await calls('ehco'), [missed]);
    assert.match((await cli.run(['calls', '--limit', '1'])).stdout, /ehco +test +NOT_FOUND.*"two"}\n1 more/);
    assert.equal((await cli.json(['calls', 'never'])).document.error.code, 'NOT_FOUND');

    await cli.run(['move', 'echo', 'moved.tool.js']);
    assert.deepEqual(
      (await calls('moved.tool.js')).map((call) => call.id),
      [id],
    );
    assert.deepEqual(await calls('--clear'), []);
    assert.deepEqual(await calls(), []);
  });

  it('keeps no secret and nothing large, while the agent gets all of it', async () => {
    await asAgent(
      async ({ call }) => {
        assert.equal(textOf(await call('login', { password: 'open-sesame' })), 'open-sesame key-12345');
        await call('login', { password: 'open-sesame', fail: true });
        await call('nobody', { nested: { token: 'open-sesame' } });
        assert.equal(textOf(await call('big', { text: 'y'.repeat(1e6) })).length, 1e6);
      },
      '--env',
      'API_KEY=key-12345',
    );
    const folder = path.join(cli.home, 'calls');
    const stored = fs.readdirSync(folder).map((name) => fs.readFileSync(path.join(folder, name), 'utf8'));
    assert.doesNotMatch(stored.join(), /open-sesame|key-12345/);
    assert.ok(stored.join().length < 10_000);
    const [big, , failed, passed] = await calls();
    assert.deepEqual([big.params, big.omitted, big.outcome.ok], [null, ['params', 'value'], true]);
    const both = `${SECRET_MASK} ${SECRET_MASK}`;
    assert.ok(failed.outcome.error.message.includes(both));
    assert.deepEqual(
      [passed.params, passed.outcome.value, passed.logs.entries[0].message.trim(), passed.masked],
      [{ password: SECRET_MASK }, both, both, true],
    );
  });

  it('keeps the failure that the agent got, and no secret that came as JSON text', async () => {
    writeFiles(root, { 'big.tool.js': toolSource('big', 'return "x".repeat(9e6);') });
    await asAgent(async ({ call }) => {
      assert.match(textOf(await call('big', {})), /^TOO_LARGE/);
      await call('lgoin', { account: '{"password":"open-sesame"}' });
    });
    const [mistyped, big] = await calls();
    assert.equal(big.outcome.error.code, 'TOO_LARGE');
    assert.deepEqual(mistyped.params, { account: `{"password":"${SECRET_MASK}"}` });
  });

  it("keeps a session's calls, refused ones too, without the secrets that a tool stores", async () => {
    const body = 'await this.api.environment.set("API_KEY", "key-12345"); return "key-12345";';
    writeFiles(root, { 'login.tool.js': toolSource('login', body, { environment }) });
    const unconfined = (await probeSandbox(makeFolder())).sandbox === 'os' ? [] : ['--unconfined'];
    await asAgent(
      async ({ call }) => {
        assert.equal(textOf(await call('login', {})), 'key-12345');
        await call('echo', {});
      },
      ...['--session', 'one', '--only', 'login', ...unconfined],
    );
    const [refused, login] = await calls();
    assert.deepEqual([refused.tool, refused.outcome.error.code], ['echo', 'NOT_FOUND']);
    assert.equal(login.outcome.value, SECRET_MASK);
  });

  it('keeps the calls of crib.tools() as they were, unless it is told not to', async () => {
    const crib = await openWorkspace(root, { home: cli.home });
    try {
      for (const callLog of [undefined, false]) {
        const echo = (await crib.tools({ callLog })).find(({ name }) => name === 'echo');
        const input = { word: 'one', password: 'open-sesame' };
        Object.assign(await echo.execute(input), { word: 'two' });
        input.word = 'three';
      }
    } finally {
      await crib.close();
    }
    const kept = { word: 'one', password: SECRET_MASK };
    assert.deepEqual(
      (await calls()).map(({ source, params, outcome }) => [source, params, outcome.value]),
      [['library', kept, kept]],
    );
  });

  it('logs nothing with --no-call-log, nor for `toolcrib run`', async () => {
    await asAgent(async ({ call }) => assert.equal(textOf(await call('echo', {})), '{}'), '--no-call-log');
    assert.equal((await cli.run(['run', 'echo'])).code, 0);
    assert.equal(fs.existsSync(path.join(cli.home, 'calls')), false);
  });

  it('warns once where the log cannot be written, and the calls succeed', async () => {
    fs.mkdirSync(cli.home);
    fs.writeFileSync(path.join(cli.home, 'calls'), '');
    const { seen } = await asAgent(async ({ call }) => {
      for (const n of [1, 2, 3]) assert.equal(textOf(await call('echo', { n })), `{"n":${n}}`);
    });
    assert.equal(seen.stderr.match(/A call was not logged.*a file is where a folder should be/g).length, 1);
  });
});

describe("a wrapped MCP server's tool", () => {
  it('has its calls logged, and what a client would refuse in it reported', async () => {
    const server = plainServer(COUNTER).replace("type: 'number'", "type: 'number', multipleOf: 2");
    const root = makeFolder({ ...configOf({ mine: { file: 'server.js' } }), 'server.js': server });
    const { json, home } = commandLine(root);
    await json(['describe']);
    const { findings } = (await json(['check'])).document;
    assert.deepEqual(
      findings.map(({ file, code }) => [file, code]),
      [['toolcrib.json', 'agent-schema']],
    );
    assert.match(findings[0].message, /^mine\/count: In "by": Gemini .*multipleOf/);

    const { client, call, tools } = await connect(root, home);
    await call(Object.keys(await tools())[0], { by: 2 }).finally(() => client.close());
    for (const target of ['mine/count', 'mine']) {
      const { calls } = (await json(['calls', target])).document;
      assert.deepEqual(
        calls.map(({ tool, params }) => [tool, params]),
        [['mine/count', { by: 2 }]],
      );
    }
  });
});
