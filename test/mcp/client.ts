import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { shippedFile } from '../../src/shipped';

/** The official client, connected to a program. `seen` counts list changes and keeps errors and standard error. */
export async function connectTo(server) {
  const transport = new StdioClientTransport({ ...server, stderr: 'pipe' });
  const client = new Client({ name: 'test', version: '1.0.0' });
  const seen = { changes: 0, errors: [], stderr: '' };
  transport.stderr.on('data', (text) => (seen.stderr += text));
  client.onerror = (error) => seen.errors.push(error.message);
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => void seen.changes++);
  await client.connect(transport);
  return {
    client,
    seen,
    call: (name, input, options?) => client.callTool({ name, arguments: input }, undefined, options),
    tools: async () => Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool])),
  };
}

export function connect(root, home, ...flags) {
  const args = [shippedFile('cli.js'), 'mcp', '--workspace', root, ...flags];
  return connectTo({ command: process.execPath, args, env: { ...process.env, TOOLCRIB_HOME: home } });
}

export const textOf = ({ content }) => content.map(({ text }) => text).join('\n');
