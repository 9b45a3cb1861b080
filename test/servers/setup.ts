import fs from 'node:fs';
import path from 'node:path';

const INSTALLED = path.join(__dirname, '../../node_modules');

export const configOf = (servers, more = {}) => ({
  'toolcrib.json': JSON.stringify({ version: 1, servers, ...more }),
});

export const textOf = (outcome) => outcome.value.content.map(({ text }) => text).join('\n');

/** A server that needs no package. Each of `tools` is the body of `async (input)`, and gives the text of its result. */
export function plainServer(tools, prelude = '') {
  const handlers = Object.entries(tools).map(
    ([name, body]) => `${JSON.stringify(name)}: async (input) => { ${body} },`,
  );
  return `const fs = require('fs'); let count = 0; ${prelude}
const tools = {
${handlers.join('\n')}
};
const inputSchema = { type: 'object', properties: { by: { type: 'number' } } };
async function resultOf({ method, params }) {
  if (method === 'initialize')
    return { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'plain', version: '1' } };
  if (method === 'tools/list')
    return { tools: Object.keys(tools).map((name) => ({ name, description: 'Does ' + name + '.', inputSchema })) };
  return tools[params.name](params.arguments).then(
    (text) => ({ content: [{ type: 'text', text: String(text) }] }),
    (error) => ({ content: [{ type: 'text', text: error.message }], isError: true }),
  );
}
require('readline').createInterface({ input: process.stdin }).on('line', async (line) => {
  const request = JSON.parse(line);
  if ('id' in request) console.log(JSON.stringify({ jsonrpc: '2.0', id: request.id, result: await resultOf(request) }));
});`;
}

export const COUNTER = { count: 'return (count += input.by ?? 1);' };

/** Puts version 2 of the SDK's server, and zod, into a workspace. */
export function installSdk(root, name = '@modelcontextprotocol/server') {
  const target = path.join(root, 'node_modules', name);
  if (fs.existsSync(target)) return;
  const filter = (file) => !/\.(ts|cts|mts|map|md)$/.test(file);
  fs.cpSync(path.join(INSTALLED, name), target, { recursive: true, filter });
  const { dependencies = {} } = JSON.parse(fs.readFileSync(path.join(target, 'package.json'), 'utf8'));
  for (const needed of Object.keys(dependencies)) installSdk(root, needed);
}

export const sdkServer = (options = '{}') => `import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

let total: number = 0;

function build(): McpServer {
  const server = new McpServer({ name: 'tally', version: '1.0.0' });
  server.registerTool(
    'add',
    {
      description: 'Adds to the total.',
      inputSchema: z.object({ amount: z.number() }),
      outputSchema: z.object({ total: z.number() }),
    },
    async ({ amount }) => {
      total += amount;
      return { content: [{ type: 'text', text: 'Total: ' + total }], structuredContent: { total } };
    },
  );
  return server;
}

serveStdio(build, ${options});
`;
