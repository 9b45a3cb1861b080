import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { makeFolder } from '../support/folders';
import { serve, TOKEN } from './serving';

/** The SDK's own servers, one at each path. The tool of each repeats a header. */
async function startSite() {
  const streamable = (enableJsonResponse: boolean) =>
    new StreamableHTTPServerTransport({ sessionIdGenerator: () => 'one', enableJsonResponse });
  async function connected(name: string, transport) {
    const server = new McpServer({ name, version: '1' });
    server.registerTool(name, {}, ({ requestInfo }) => ({
      content: [{ type: 'text', text: `数据 ${requestInfo.headers['x-key']}` }],
    }));
    await server.connect(transport);
    return transport;
  }
  const paths = {
    '/json': await connected('json', streamable(true)),
    '/events': await connected('events', streamable(false)),
  };
  let older: SSEServerTransport;
  const site = http.createServer(async (request, response) => {
    if (request.url in paths) await paths[request.url].handleRequest(request, response);
    else if (request.url === '/sse')
      await connected('sse', (older = new SSEServerTransport('/post', response)));
    else if (request.url.startsWith('/post')) await older.handlePostMessage(request, response);
    else response.writeHead(404).end();
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  return { site, address: `127.0.0.1:${site.address().port}` };
}

describe('an MCP server at a URL, added to a sandbox', function () {
  this.timeout(60_000);
  let granted, other, server, identity;
  before(async () => {
    [granted, other] = [await startSite(), await startSite()];
    server = await serve(makeFolder(), ['--token', TOKEN, '--allow-net', granted.address, '--unconfined']);
    identity = await server.ask('create');
  });
  after(async () => {
    await server.stop();
    for (const { site } of [granted, other]) site.close().closeAllConnections();
  });
  const add = (name, config) =>
    server.ask('add_mcp_servers', { identity, server_configs: { mcpServers: { [name]: config } } });

  for (const [name, type] of Object.entries({
    json: 'streamable_http',
    events: 'streamableHttp',
    sse: null,
  })) {
    it(`answers over ${name}`, async () => {
      assert.equal(
        await add(name, { url: `http://${granted.address}/${name}`, type, headers: { 'x-key': 'k' } }),
        'OK',
      );
      const { content } = await server.ask('call_tool', { identity, tool_name: name });
      assert.deepEqual(content, [{ type: 'text', text: '数据 k' }]);
    });
  }

  it('is reached only if the session may reach its host', async () => {
    let connections = 0;
    other.site.on('connection', () => connections++);
    assert.match(
      (await add('other', { url: `http://${other.address}/sse` })).content[0].text,
      /may not reach/,
    );
    assert.equal(connections, 0);
  });

  it('says what a wrong address answered', async () => {
    assert.match(
      (await add('wrong', { url: `http://${granted.address}/wrong` })).content[0].text,
      /HTTP 404/,
    );
  });
});
