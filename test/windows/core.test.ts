import assert from 'node:assert/strict';
import { connect, textOf } from '../mcp/client';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { startRegistry } from '../support/registry';
import { atEachLevel, startServer, toolWith, valueOf } from '../support/sandbox';

const SERVER = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
    'tools/list': { tools: [{ name: 'hello', description: 'Greets.', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: 'from the server' }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: 'No such method.' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});`;

// Ways through the core, from end to end.
if (process.platform === 'win32') {
  atEachLevel('The core on Windows', (_level, open) => {
    it('installs a package, and a TypeScript tool imports it and a file', async () => {
      const registry = await startRegistry([
        { name: 'one', version: '1.0.0', files: { 'index.js': 'module.exports = 1;' } },
      ]);
      const workspace = open({
        '.npmrc': `registry=${registry.url}`,
        'lib/two.ts': 'export const two: number = 2;',
        't.tool.ts': toolWith(
          `return require('one') + require('./lib/two').two;`,
          `getDependencies: () => ['one'],`,
        ),
      });
      assert.equal(valueOf(await workspace.run('t').finally(registry.close)), 3);
    });

    it('reaches a granted host through the broker, and no other port', async () => {
      const [granted, other] = [await startServer(), await startServer()];
      const get = `return new Promise((ok, no) => require('http').get(params.url, (r) => r.on('data', (d) => ok(String(d)))).on('error', no));`;
      const workspace = open({ 't.tool.js': toolWith(get) });
      const allow = { net: [`127.0.0.1:${granted.port}`] };
      assert.equal(valueOf(await workspace.run('t', { url: granted.url }, { allow })), 'reached');
      const { error } = await workspace.run('t', { url: other.url }, { allow });
      assert.deepEqual([error.code, other.connections], ['PERMISSION_DENIED', 0]);
    });

    it('serves a tool to an MCP client', async () => {
      const { client, call } = await connect(
        makeFolder({ 't.tool.js': toolWith(`return 'hi';`) }),
        makeFolder(),
      );
      assert.equal(textOf(await call('t', {}).finally(() => client.close())), 'hi');
    });

    it('runs an added MCP server from the command line', async () => {
      const config = JSON.stringify({ version: 1, servers: { s: { file: 'server.js' } } });
      const cli = commandLine(makeFolder({ 'server.js': SERVER, 'toolcrib.json': config }));
      assert.match(JSON.stringify(valueOf((await cli.json(['run', 's/hello'])).document)), /from the server/);
    });
  });
}
