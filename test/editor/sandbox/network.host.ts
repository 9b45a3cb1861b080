// The editor replaces `request`, `get` and `connect` in http, https, net and tls, for every extension.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import os from 'node:os';
import { setImmediate } from 'node:timers/promises';
import * as vscode from 'vscode';
import { Dialer } from '../../../src/sandbox/network/dialer';
import { Transport } from '../../../src/sessions/remote/transport';
import { withEnvironment } from '../../sandbox/environment';
import { hostGrantTests } from '../../sandbox/network-suite';
import { ATTEMPTS } from '../../../src/walls/attempts';
import { wallTests } from '../../sandbox/walls/suite';
import { sh } from '../../sessions/setup';
import { atEachLevel, toolWith, valueOf } from '../../support/sandbox';
import { addFolder, extension, removeFolders } from '../support/host';
import { PATIENCE_MS } from '../support/until';

// The editor makes exceptions for 127.0.0.1, so another loopback address stands for a host elsewhere.
const ELSEWHERE = '127.0.0.2';
const TOOLS = {
  'curl.tool.js': toolWith(
    `return require('child_process').execFileSync('curl', ['-s', ...params.args], { encoding: 'utf8' });`,
  ),
  'get.tool.js': toolWith('return (await fetch(params.url)).text();'),
};

const servers = [];

/** A server that answers with its name. `seen` has a line for each request. */
async function listen(name, port = 0, host = ELSEWHERE) {
  const server = http.createServer((request, response) => {
    handle.seen.push(`${request.method} ${request.url}`);
    response.writeHead(200, { 'content-type': 'text/html' }).end(name);
  });
  servers.push(server);
  await once(server.listen(port, host), 'listening');
  const address = `${host}:${server.address().port}`;
  const handle = { server, address, url: `http://${address}/`, seen: [], connections: 0 };
  server.on('connection', () => handle.connections++);
  return handle;
}

const configure = (name, value) => vscode.workspace.getConfiguration('http').update(name, value, true);

// Only a network namespace of the tests' own makes port 80 theirs.
const isOffline = Object.values(os.networkInterfaces()).every((list) =>
  list.every(({ internal }) => internal),
);

const describeOffline = isOffline && process.platform === 'linux' ? describe : describe.skip;

describeOffline('the network walls, inside the editor', () => {
  let port80;
  beforeEach(async () => void (port80 = await listen('port 80', 80, '::')));
  afterEach(() => {
    for (const server of servers.splice(0)) server.close().closeAllConnections();
  });

  for (const [title, settings] of Object.entries({
    'with default settings': () => ({}),
    "with the editor's proxy set": (stranger) => ({ proxy: stranger.url }),
    'with the patch of net.connect on': () => ({ 'experimental.systemCertificatesV2': true }),
  })) {
    describe(title, () => {
      let root, workspace, model, granted, strangers, changed;
      const run = (tool, params, hosts) => workspace.run(tool, params, { allow: { run: true, net: hosts } });

      async function inSession(hosts, work) {
        await model.local.connect(workspace, { sessionId: 'walls', sandboxTypes: ['base'] }, hosts);
        const session = (await model.sessions()).find(({ sessionId }) => sessionId === 'walls');
        await work(session.sandboxes[0]).finally(() => session.release());
      }

      before(async () => {
        root = await addFolder(TOOLS);
        const { services, features } = await extension();
        workspace = services.workspaces.all().find((each) => each.root === root);
        model = await features.sessions.model();
      });
      beforeEach(async () => {
        granted = await listen('granted');
        strangers = [await listen('stranger'), port80];
        changed = Object.entries(settings(strangers[0]));
        for (const [name, value] of changed) await configure(name, value);
      });
      afterEach(async () => {
        for (const [name] of changed) await configure(name, undefined);
      });
      after(() => removeFolders(root));

      /** Declares a test after which no server but the granted one may have been reached. */
      const check = (what, test) =>
        it(what, async () => {
          await test();
          assert.deepEqual(
            strangers.map(({ connections }) => connections),
            [0, 0],
          );
        });

      check("take a tool's requests to the granted host, and refuse the rest", async () => {
        const hosts = [granted.address];
        assert.equal(valueOf(await run('curl', { args: [`${granted.url}a?b`] }, hosts)), 'granted');
        assert.equal(valueOf(await run('curl', { args: ['-p', granted.url] }, hosts)), 'granted');
        assert.equal(valueOf(await run('get', { url: granted.url }, hosts)), 'granted');
        assert.deepEqual(granted.seen, ['GET /a?b', 'GET /', 'GET /']);
        for (const target of [strangers[0].address, `${ELSEWHERE}:80`]) {
          const { denied } = await run('curl', { args: [`http://${target}/`] }, hosts);
          assert.deepEqual(denied, [{ permission: 'net', target }]);
        }
      });

      check("take a session's requests to the granted host, and refuse the rest", () =>
        inSession([granted.address], async (box) => {
          assert.equal((await sh(box, `curl -s ${granted.url}`)).stdout, 'granted');
          const { denied } = await box.callTool('run_shell_command', {
            command: `curl ${strangers[0].url}`,
          });
          assert.deepEqual(denied, [{ permission: 'net', target: strangers[0].address }]);
        }),
      );

      if (title === 'with default settings') {
        // The browser type needs a package from a registry, which is out of reach here. It sets the same proxy.
        check("take a browser's requests to the granted host", () =>
          inSession([granted.address], async (box) => {
            const proxy = `--proxy-server=$HTTP_PROXY --proxy-bypass-list='<-loopback>'`;
            const command = `chromium --headless --disable-gpu ${proxy} --dump-dom ${granted.url}`;
            assert.match((await sh(box, command, { timeoutMs: PATIENCE_MS })).stdout, /<body>granted</);
          }),
        );
      }

      check("go straight to the proxy of the user's environment", async () => {
        const proxy = await listen('proxied');
        proxy.server.on('connect', ({ url }, client) => {
          proxy.seen.push(`CONNECT ${url}`);
          client.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
          granted.server.emit('connection', client);
        });
        const environment = { http_proxy: proxy.url, https_proxy: proxy.url, no_proxy: '', NO_PROXY: '' };
        await withEnvironment(environment, async () => {
          const hosts = ['tools.test'];
          assert.equal(valueOf(await run('curl', { args: ['http://tools.test/a'] }, hosts)), 'proxied');
          assert.equal(valueOf(await run('get', { url: 'http://tools.test:8080/' }, hosts)), 'granted');
        });
        assert.deepEqual(proxy.seen, ['GET http://tools.test/a', 'CONNECT tools.test:8080']);
      });

      if (title === 'with default settings') {
        check("go through the editor's proxy, but for the hosts in http.noProxy", async () => {
          const proxy = await listen('proxied');
          changed = Object.entries({ proxy: proxy.url, noProxy: [ELSEWHERE] });
          for (const [name, value] of changed) await configure(name, value);
          const names = Object.keys(process.env).filter((name) => /proxy$/i.test(name));
          await withEnvironment(Object.fromEntries(names.map((name) => [name, ''])), async () => {
            const hosts = ['tools.test', granted.address];
            assert.equal(valueOf(await run('get', { url: 'http://tools.test/a' }, hosts)), 'proxied');
            assert.equal(valueOf(await run('get', { url: granted.url }, hosts)), 'granted');
          });
          assert.deepEqual(proxy.seen, ['GET http://tools.test/a']);
        });
      }

      check('keep a connection open for sending after the server has ended its side', async () => {
        const server = net.createServer({ allowHalfOpen: true }).listen(0, ELSEWHERE).unref();
        await once(server, 'listening');
        const received = once(server, 'connection').then(([socket]) => socket.end().toArray());
        const address = { host: ELSEWHERE, port: server.address().port };
        const socket = await new Dialer([ELSEWHERE]).connect(address, new AbortController().signal);
        await once(socket.resume(), 'end');
        await setImmediate();
        socket.on('error', () => {}).end('late');
        assert.equal((await received.finally(() => server.close())).join(''), 'late');
      });
    });
  }

  it("give each request to a remote service its own connection, by way of the editor's proxy if one is set", async () => {
    const [service, proxy] = [await listen('{"data":"direct"}'), await listen('{"data":"proxied"}')];
    const ask = async () => (await new Transport({ baseUrl: service.url }).post('list', {})).data;
    assert.deepEqual([await ask(), await ask(), service.connections], ['direct', 'direct', 2]);
    await configure('proxy', proxy.url);
    assert.equal(await ask().finally(() => configure('proxy', undefined)), 'proxied');
    assert.equal(port80.connections, 0);
  });

  describe('as they are tested outside it', () => {
    afterEach(() => assert.equal(port80.connections, 0));
    let Workspace;
    before(async () => void (Workspace = (await extension()).services.workspaces.all()[0].constructor));
    const make = (options) => new Workspace(options);
    const rows = ATTEMPTS.filter(({ name }) => /connect|UDP|name server/i.test(name));
    atEachLevel('grants for single hosts', hostGrantTests, make);
    atEachLevel('the walls', wallTests(rows), make);
  });
});
