import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { pipeline } from 'node:stream';
import tls from 'node:tls';
import { extraCertificates } from '../../src/sandbox/certificates';
import { isExcepted } from '../../src/model/proxy';
import { workspaceSettings } from '../../src/packages/npmrc';
import { makeFolder } from '../support/folders';
import { startRegistry } from '../support/registry';
import { atEachLevel, startServer, toolWith, valueOf } from '../support/sandbox';
import { withEnvironment } from './environment';
import { certificateForLocalhost } from './network-suite';

const proxyVariables = Object.keys(process.env).filter((name) => /proxy$/i.test(name));
const NO_VARIABLES = Object.fromEntries(proxyVariables.map((name) => [name, '']));

atEachLevel("A front end's proxy", (level, open) => {
  it('carries the requests to granted hosts, and no others', async () => {
    const proxy = await startServer((request, response) => response.end(`proxied ${request.url}`));
    const proxyOf = () => ({ url: proxy.url, except: [] });
    const workspace = open(
      { 't.tool.js': toolWith('return (await fetch(params.url)).text();') },
      { proxyOf },
    );
    const get = (net) => workspace.run('t', { url: 'http://tools.test/a' }, { allow: { net } });
    await withEnvironment(NO_VARIABLES, async () => {
      assert.equal((await get(['other.test'])).error.code, 'PERMISSION_DENIED');
      assert.equal(proxy.connections, 0);
      assert.equal(valueOf(await get(['tools.test'])), 'proxied http://tools.test/a');
    });
  });

  it('applies to the next call after it is changed', async () => {
    const named = (name) => startServer((_request, response) => response.end(name));
    const proxies = { first: await named('first'), second: await named('second') };
    let url;
    const tool = toolWith(`return (await fetch('http://tools.test/')).text();`);
    const workspace = open({ 't.tool.js': tool }, { proxyOf: () => ({ url, except: [] }) });
    await withEnvironment(NO_VARIABLES, async () => {
      for (const [name, proxy] of Object.entries(proxies)) {
        url = proxy.url;
        assert.equal(valueOf(await workspace.run('t', {}, { allow: { net: ['tools.test'] } })), name);
      }
    });
  });

  if (level !== 'process') return;

  it("installs from a registry whose certificate is in the system's file, and from no other", async () => {
    const registry = await startRegistry([
      { name: 'one', version: '1.0.0', files: { 'index.js': 'module.exports = 1;' } },
    ]);
    const { key, cert, file } = certificateForLocalhost();
    const secure = tls.createServer({ key, cert }, (socket) =>
      pipeline(socket, net.connect(new URL(registry.url).port, '127.0.0.1'), socket, () => {}),
    );
    await once(secure.listen(0, '127.0.0.1').unref(), 'listening');
    const workspace = open({
      '.npmrc': `registry=https://localhost:${secure.address().port}/`,
      't.tool.js': toolWith(`return require('one');`, `getDependencies: () => ['one'],`),
    });
    // A `cafile` in the settings of whoever runs this would take the place of the system's.
    const empty = makeFolder();
    const settings = {
      npm_config_cafile: '',
      npm_config_userconfig: `${empty}/user`,
      npm_config_globalconfig: `${empty}/global`,
    };
    const run = (SSL_CERT_FILE) =>
      withEnvironment({ ...NO_VARIABLES, ...settings, NODE_EXTRA_CA_CERTS: '', SSL_CERT_FILE }, () =>
        workspace.run('t'),
      );
    assert.match((await run('')).error.message, /certificate/);
    assert.equal(valueOf(await run(file).finally(registry.close)), 1);
  });

  it('carries an install', async () => {
    const registry = await startRegistry([
      { name: 'one', version: '1.0.0', files: { 'index.js': 'module.exports = 1;' } },
    ]);
    const asked = [];
    const proxy = await startServer(async (request, response) => {
      asked.push(request.url);
      const [answer] = await once(http.get(new URL(new URL(request.url).pathname, registry.url)), 'response');
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    const tool = toolWith(`return require('one');`, `getDependencies: () => ['one'],`);
    const workspace = open(
      { '.npmrc': 'registry=http://registry.test/', 't.tool.js': tool },
      { proxyOf: () => ({ url: proxy.url, except: [] }) },
    );
    const outcome = await withEnvironment(NO_VARIABLES, () => workspace.run('t')).finally(registry.close);
    assert.deepEqual([valueOf(outcome), asked], [1, ['http://registry.test/one']]);
  });
});

describe('Proxy and certificate settings', () => {
  it('leave out a listed host and the names below it', () => {
    const settings = { url: '', except: ['Corp.test', '*.lab.test', 'one.test:8080'] };
    const hosts = ['corp.test', 'a.corp.test', 'a.lab.test', 'notcorp.test', 'one.test'];
    assert.deepEqual(
      hosts.filter((host) => isExcepted(settings, host, 443)),
      hosts.slice(0, 3),
    );
  });

  it("prefer the user's certificates to the system's", function () {
    if (process.platform !== 'linux') this.skip();
    assert.equal(extraCertificates({ NODE_EXTRA_CA_CERTS: '/a.pem', SSL_CERT_FILE: '/b.pem' }), '/a.pem');
    assert.equal(extraCertificates({ SSL_CERT_FILE: '/b.pem' }), '/b.pem');
    assert.match(extraCertificates({}), /^\/etc\//);
  });

  it("are ignored in a workspace's .npmrc, with a warning that shows no value", () => {
    const text =
      'proxy=http://me:hidden@localhost:1\nhttps-proxy=http://localhost:1\ncafile=./ca.pem\nfund=false';
    const { kept, warnings } = workspaceSettings(makeFolder({ '.npmrc': text }));
    assert.deepEqual(
      [kept, warnings.map((line) => line.split(' ')[0])],
      [{}, ['proxy', 'https-proxy', 'cafile']],
    );
    assert.doesNotMatch(warnings.join(), /hidden/);
  });
});
