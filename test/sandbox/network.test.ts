import assert from 'node:assert/strict';
import { once } from 'node:events';
import https from 'node:https';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { atEachLevel, toolWith, valueOf } from '../support/sandbox';
import { certificateForLocalhost, hostGrantTests } from './network-suite';

atEachLevel('Grants for single hosts', hostGrantTests);

describe('A proxy that speaks TLS', () => {
  it('is used only if its certificate has its own name', async () => {
    const { key, cert, file } = certificateForLocalhost();
    const proxy = https.createServer({ key, cert }, ({ url }, response) => response.end(url)).unref();
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const { json } = commandLine(
      makeFolder({ 'get.tool.js': toolWith(`return (await fetch('http://tools.test/a')).text();`) }),
      { env: { NODE_EXTRA_CA_CERTS: file, no_proxy: '', NO_PROXY: '' } },
    );
    const through = async (host) => {
      const env = { http_proxy: `https://${host}:${proxy.address().port}` };
      return valueOf((await json(['run', 'get', '--allow-net', 'tools.test'], { env })).document);
    };
    assert.equal(await through('localhost'), 'http://tools.test/a');
    assert.match(await through('127.0.0.1'), /ERR_TLS_CERT_ALTNAME_INVALID/);
  });
});
