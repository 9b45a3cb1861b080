// The peer for the pool: many tools in one plain stdio server on the official MCP SDK, with no sandbox.
const { setTimeout: delay } = require('node:timers/promises');
const { McpServer } = require('@modelcontextprotocol/sdk/server/mcp.js');
const { StdioServerTransport } = require('@modelcontextprotocol/sdk/server/stdio.js');
const { z } = require('zod');

const [waitMs, ...names] = process.argv.slice(2);
const server = new McpServer({ name: 'peer', version: '1.0.0' });
const add = (name, execute) =>
  server.registerTool(name, { inputSchema: { text: z.string() } }, async ({ text }) => ({
    content: [{ type: 'text', text: await execute(text) }],
  }));

for (const name of names) add(name, (text) => `${text.toUpperCase()} ${name}`);
add('wait', (text) => delay(Number(waitMs), text));
void server.connect(new StdioServerTransport());
