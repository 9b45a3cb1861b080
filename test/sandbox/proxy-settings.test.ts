import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { extraCertificates } from '../../src/sandbox/certificates';
import { isExcepted } from '../../src/model/proxy';
import { workspaceSettings } from '../../src/packages/npmrc';
import { makeFolder } from '../support/folders';
import { startRegistry } from '../support/registry';
import { atEachLevel, startServer, toolWith, valueOf } from '../support/sandbox';
import { withEnvironment } from './environment';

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

  if (level !== 'process') return;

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
