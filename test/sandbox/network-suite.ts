import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { makeFolder } from '../support/folders';
import { startServer, toolWith, valueOf } from '../support/sandbox';
import { withEnvironment } from './environment';

const CLIENTS = {
  fetch: `return (await fetch(params.url)).text();`,
  'a client of the http or https module': `return new Promise((ok, no) => require(new URL(params.url).protocol.slice(0, -1))
    .get(params.url, (r) => r.on('data', (d) => ok(String(d)))).on('error', no));`,
  net: `const { hostname, port } = new URL(params.url);
    const socket = require('net').connect(port, hostname).end('GET / HTTP/1.0\\r\\n\\r\\n');
    return (await socket.toArray()).join('').split('\\n').pop();`,
};
const fetching = { 'get.tool.js': toolWith(CLIENTS.fetch) };
const hostOf = ({ port }) => `127.0.0.1:${port}`;

export function certificateForLocalhost() {
  const folder = makeFolder();
  const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost'];
  const request = [
    'req',
    '-x509',
    '-newkey',
    'ec',
    '-pkeyopt',
    'ec_paramgen_curve:P-256',
    '-nodes',
    ...subject,
  ];
  execFileSync('openssl', [...request, '-keyout', 'key', '-out', 'cert'], { cwd: folder, stdio: 'ignore' });
  const [key, cert] = ['key', 'cert'].map((name) => fs.readFileSync(`${folder}/${name}`));
  return { key, cert, file: `${folder}/cert` };
}

/** For `atEachLevel`, in Node and in the extension host. */
export function hostGrantTests(level, open) {
  for (const [client, body] of Object.entries(CLIENTS)) {
    it(`let ${client} reach that host and port, and no other`, async () => {
      const [granted, other] = [await startServer(), await startServer()];
      const workspace = open({ 'get.tool.js': toolWith(body) });
      await workspace.grant('get', { net: [hostOf(granted)] });
      assert.equal(valueOf(await workspace.run('get', granted)), 'reached');
      const { error, denied } = await workspace.run('get', other);
      assert.deepEqual(
        [error.code, denied],
        ['PERMISSION_DENIED', [{ permission: 'net', target: hostOf(other) }]],
      );
      assert.match(error.hint, new RegExp(`--allow-net ${hostOf(other)}`));
      assert.equal(other.connections, 0);
    });
  }

  it('carry TLS, with the name checked against the certificate', async () => {
    const { key, cert, file } = certificateForLocalhost();
    const server = https.createServer({ key, cert }, (_request, response) => response.end('secure')).unref();
    const { port } = (await once(server.listen(0, '127.0.0.1'), 'listening'), server.address());
    const workspace = open({ ...fetching, 'old.tool.js': toolWith(Object.values(CLIENTS)[1]) });
    const allow = { net: ['localhost', '127.0.0.1'] };
    await withEnvironment({ NODE_EXTRA_CA_CERTS: file }, async () => {
      for (const tool of ['get', 'old']) {
        assert.equal(
          valueOf(await workspace.run(tool, { url: `https://localhost:${port}` }, { allow })),
          'secure',
        );
        const mismatch = await workspace.run(tool, { url: `https://127.0.0.1:${port}` }, { allow });
        assert.match(mismatch.error.message, /does not match certificate/);
      }
    });
  });

  it('need a grant for a redirect too, carry large bodies, and report a closed port as such', async () => {
    const last = await startServer((_request, response) => response.end('x'.repeat(5e6)));
    const first = await startServer((_request, response) =>
      response.writeHead(302, { location: last.url }).end(),
    );
    const workspace = open(fetching);
    const run = (...servers) => workspace.run('get', first, { allow: { net: servers.map(hostOf) } });
    assert.deepEqual((await run(first)).denied, [{ permission: 'net', target: hostOf(last) }]);
    assert.equal(valueOf(await run(first, last)).length, 5e6);
    const closed = await startServer();
    closed.close();
    const { error } = await workspace.run('get', closed, { allow: { net: ['127.0.0.1'] } });
    assert.deepEqual([error.code, /ECONNREFUSED/.test(error.message)], ['TOOL_FAILED', true]);
  });

  it('let a script look up a granted name and connect to the answer', async () => {
    const server = await startServer();
    const body = `const { address } = await require('dns').promises.lookup('localhost', 4);
      return (await fetch('http://' + address + ':' + params.port)).text();`;
    const outcome = await open({ 'get.tool.js': toolWith(body) }).run('get', server, {
      allow: { net: ['localhost'] },
    });
    assert.equal(valueOf(outcome), 'reached');
  });

  it('keep a granted address open after a name that leads to it was looked up', async () => {
    const [named, numbered] = [await startServer(), await startServer()];
    const body = `await require('dns').promises.lookup('localhost', 4);
      return Promise.all(params.ports.map(async (port) => (await fetch('http://127.0.0.1:' + port)).text()));`;
    const allow = { net: [`localhost:${named.port}`, hostOf(numbered)] };
    const ports = [named.port, numbered.port];
    const outcome = await open({ 'get.tool.js': toolWith(body) }).run('get', { ports }, { allow });
    assert.deepEqual(valueOf(outcome), ['reached', 'reached']);
  });

  for (const net of ['tools.test', '*']) {
    it(`go through the user's proxy under a grant of ${net}, keeping its password from the script`, async () => {
      const origin = await startServer();
      const seen = [];
      const note = ({ method, url, headers }) =>
        seen.push(`${method} ${url} ${atob(headers['proxy-authorization'].slice(6))}`);
      const proxy = http
        .createServer((request, response) => response.end(note(request) && 'proxied'))
        .unref();
      proxy.on('connect', (request, client) => {
        note(request);
        client.write('HTTP/1.1 200 OK\r\n\r\n');
        client
          .pipe(require('node:net').connect(origin.port, '127.0.0.1'))
          .on('error', () => {})
          .pipe(client)
          .on('error', () => {});
      });
      await once(proxy.listen(0, '127.0.0.1'), 'listening');
      const body = `return [await (await fetch(params.url)).text(), JSON.stringify(process.env).includes('hunter2')];`;
      const workspace = open({ 'get.tool.js': toolWith(body) });
      const address = `http://me:hunter2@${hostOf(proxy.address())}`;
      await withEnvironment(
        { http_proxy: address, https_proxy: address, no_proxy: '', NO_PROXY: '' },
        async () => {
          const get = async (url) => valueOf(await workspace.run('get', { url }, { allow: { net: [net] } }));
          assert.deepEqual(await get('http://tools.test/a'), ['proxied', false]);
          assert.deepEqual(await get('http://tools.test:8080/'), ['reached', false]);
        },
      );
      assert.deepEqual(seen, ['GET http://tools.test/a me:hunter2', 'CONNECT tools.test:8080 me:hunter2']);
    });
  }

  if (level !== 'os') return;

  it('reach programs as a proxy, even while the script waits for one', async () => {
    const [granted, other] = [await startServer(), await startServer()];
    const body = `const code = 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode())';
      return require('child_process').execFileSync('python3', ['-c', code, params.url], { stdio: 'pipe' }).toString().trim();`;
    const workspace = open({ 'py.tool.js': toolWith(body) });
    await workspace.grant('py', { run: true, net: [hostOf(granted)] });
    assert.equal(valueOf(await workspace.run('py', granted)), 'reached');
    assert.deepEqual((await workspace.run('py', other)).denied, [
      { permission: 'net', target: hostOf(other) },
    ]);
    assert.equal(other.connections, 0);
  });
}
