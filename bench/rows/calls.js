const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: delay } = require('node:timers/promises');
const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js');
const { openWorkspace } = require('../../dist');
const { CLEAN_ENV, CLI, HOME, folderWith, node, valueOf } = require('../fixtures');
const { compare, timed, timedEach } = require('../measure');

const PEER = path.join(__dirname, '..', 'sdk-server.js');
const INPUT = { text: 'hello' };
const BATCH = 500;
// The time that an author takes at the least between a result and the next save.
const PAUSE_MS = 400;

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
  return { call, close: () => client.close() };
}

async function startAndCall(...args) {
  let server;
  const result = await timed(async () => (server = await connect(PEER, ...args)).call());
  await server.close();
  return result;
}

async function repeatedCalls(withPackage) {
  const folder = folderWith({ 'shout.tool.js': tool('!', withPackage) });
  const crib = await openWorkspace(folder, { home: HOME });
  // A new server for each row, so that it has had as many calls to warm up on as our side.
  async function compareCalls(work, goal, call) {
    const server = await connect(PEER, '!', withPackage ? 'lodash' : '');
    const [ours, peer] = [call, server.call].map((each) => () => timedEach(BATCH, each));
    await compare({ work: `a repeated call through ${work} / an SDK server`, goal, rounds: 31, ours, peer });
    await server.close();
  }
  await compareCalls(`the library, ${withPackage ? 'with a package' : 'without packages'}`, 1, async () =>
    valueOf(await crib.run('shout', INPUT)),
  );
  await crib.close();
  if (withPackage) {
    await compare({
      work: '`toolcrib run`, the whole process / start an SDK server and call',
      goal: 0.8,
      rounds: 61,
      ours: () =>
        timed(async () =>
          valueOf(
            JSON.parse(
              await node(
                CLI,
                'run',
                'shout',
                '--workspace',
                folder,
                '--json',
                '--params',
                JSON.stringify(INPUT),
              ),
            ),
          ),
        ),
      peer: () => startAndCall('!', 'lodash'),
    });
  } else {
    const mcp = await connect(CLI, 'mcp', '--workspace', folder);
    await compareCalls('`toolcrib mcp`', 3, mcp.call);
    await mcp.close();
  }
}

const residentMiB = (pid) =>
  Number(/VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

async function savesAndMemory() {
  const folder = folderWith({
    'rss.tool.js': 'module.exports = { getMetadata: () => ({}), execute: () => process.memoryUsage.rss() };',
  });
  const crib = await openWorkspace(folder, { home: HOME });
  await compare({
    work: 'from saving a tool to its new result / restart an SDK server and call',
    goal: 0.1,
    async ours(round) {
      await delay(PAUSE_MS);
      fs.writeFileSync(path.join(folder, 'shout.tool.js'), tool(round));
      const result = await timed(async () => valueOf(await crib.run('shout', INPUT)));
      await delay(PAUSE_MS); // The next spare guest starts now, and must not slow the peer.
      return result;
    },
    peer: (round) => startAndCall(String(round)),
  });
  await compare({
    work: "a warm child's memory / an idle Node's",
    goal: 1.5,
    unit: 'MiB',
    rounds: 3,
    ours: async () => ({ amount: valueOf(await crib.run('rss')) / 2 ** 20, answer: true }),
    async peer() {
      const idle = spawn(process.execPath, ['-e', 'process.stdin.resume(); console.log()'], {
        env: CLEAN_ENV,
      });
      await once(idle.stdout, 'data');
      const amount = residentMiB(idle.pid);
      idle.kill();
      return { amount, answer: true };
    },
  });
  await crib.close();
}

module.exports = async () => {
  await repeatedCalls(false);
  await repeatedCalls(true);
  await savesAndMemory();
};
