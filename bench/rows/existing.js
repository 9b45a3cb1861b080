// Code that was not written for Toolcrib, through `crib.tools()`, whose calls go to the call log.
const fs = require('node:fs');
const path = require('node:path');
const { openWorkspace } = require('../../dist');
const { findProgram, run } = require('../../scripts/setup/commands');
const { HOME, ROOT, folderWith } = require('../fixtures');
const { compare, timedEach } = require('../measure');
const { BATCH, INPUT, connect } = require('../shout');

const versionOf = (name) => require(path.join(ROOT, 'node_modules', name, 'package.json')).version;
const PACKAGES = ['@modelcontextprotocol/sdk', 'zod'];

const FILES = {
  'package.json': JSON.stringify({
    private: true,
    dependencies: Object.fromEntries(PACKAGES.map((name) => [name, versionOf(name)])),
  }),
  'shout.mjs': `import { z } from 'zod';
export const shout = {
  description: 'Shouts.',
  inputSchema: z.object({ text: z.string() }),
  execute: async ({ text }) => text.toUpperCase(),
};`,
  'server.mjs': `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { shout } from './shout.mjs';
const server = new McpServer({ name: 'peer', version: '1.0.0' });
server.registerTool('shout', { inputSchema: shout.inputSchema }, async (input) => ({
  content: [{ type: 'text', text: await shout.execute(input) }],
}));
await server.connect(new StdioServerTransport());`,
};

const ROWS = [
  {
    name: 'shout',
    work: 'a zod tool, repeated through the library / the same tool in an SDK server',
    goal: 1,
  },
  {
    name: 'confined_shout',
    work: "a confined MCP server's tool through the library / that server called directly",
    goal: 2,
    servers: { confined: { file: 'server.mjs' } },
    textOf: ({ content }) => content[0].text,
  },
];

module.exports = async () => {
  const folder = folderWith(FILES);
  const flags = ['--prefer-offline', '--ignore-scripts', '--no-audit', '--no-fund', '--silent'];
  run(findProgram('npm'), ['install', ...flags], { cwd: folder });
  for (const { name, servers, textOf = (value) => value, ...row } of ROWS) {
    if (servers)
      fs.writeFileSync(path.join(folder, 'toolcrib.json'), JSON.stringify({ version: 1, servers }));
    const crib = await openWorkspace(folder, { home: HOME });
    const { execute } = (await crib.tools()).find((tool) => tool.name === name);
    const server = await connect(path.join(folder, 'server.mjs'));
    const ours = () => timedEach(BATCH, async () => textOf(await execute(INPUT)));
    await compare({ ...row, rounds: 31, ours, peer: () => timedEach(BATCH, server.call) });
    await Promise.all([crib.close(), server.close()]);
  }
};
