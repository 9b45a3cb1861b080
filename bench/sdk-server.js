// The peer: a tool as a plain stdio server on the official MCP SDK, with no sandbox.
const { McpServer } = require('@modelcontextprotocol/sdk/server/mcp.js');
const { StdioServerTransport } = require('@modelcontextprotocol/sdk/server/stdio.js');
const { z } = require('zod');

const [suffix, withPackage] = process.argv.slice(2);
const shout = withPackage ? require('lodash').toUpper : (text) => text.toUpperCase();

const server = new McpServer({ name: 'peer', version: '1.0.0' });
server.registerTool('shout', { inputSchema: { text: z.string() } }, ({ text }) => ({
  content: [{ type: 'text', text: shout(text) + suffix }],
}));
void server.connect(new StdioServerTransport());
