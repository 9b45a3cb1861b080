// The tool that the rows about calls run, and its peer.
const path = require('node:path');
const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js');
const { CLEAN_ENV } = require('./fixtures');
const { compare, timed, timedEach } = require('./measure');

const PEER = path.join(__dirname, 'sdk-server.js');
const INPUT = { text: 'hello' };
const BATCH = 500;

const tool = (suffix, withPackage) => `${withPackage ? "const { toUpper } = require('lodash');" : ''}
module.exports = {
  getMetadata: () => ({ id: 'shout' }),
  getSchema: () => ({ type: 'object', properties: { text: { type: 'string' } }, required: ['text'] }),
  getDependencies: () => (${withPackage ? "{ lodash: '^4.17.21' }" : '{}'}),
  execute: ({ text }) => ${withPackage ? 'toUpper(text)' : 'text.toUpperCase()'} + '${suffix}',
};`;

async function connect(...args) {
  const client = new Client({ name: 'bench', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: CLEAN_ENV }));
  const call = async () => (await client.callTool({ name: 'shout', arguments: INPUT })).content[0].text;
  return { call, close: () => client.close(), client };
}

async function startAndCall(...args) {
  let server;
  const result = await timed(async () => (server = await connect(PEER, ...args)).call());
  await server.close();
  return result;
}

/** Starts a new server, so that it has had as many calls to warm up on as our side. */
async function compareCalls({ through, goal, withPackage, call }) {
  const server = await connect(PEER, '!', withPackage ? 'lodash' : '');
  const [ours, peer] = [call, server.call].map((each) => () => timedEach(BATCH, each));
  await compare({ work: `a repeated call through ${through} / an SDK server`, goal, rounds: 31, ours, peer });
  await server.close();
}

module.exports = { BATCH, INPUT, compareCalls, connect, startAndCall, tool };
