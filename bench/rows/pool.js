// Many tools, and many calls at once, through `toolcrib mcp`.
const assert = require('node:assert/strict');
const path = require('node:path');
const { CLI, folderWith } = require('../fixtures');
const { compare, timed, timedEach } = require('../measure');
const { BATCH, INPUT, connect } = require('../shout');

const PEER = path.join(__dirname, '..', 'sdk-many-tools.js');
const COUNT = 50;
const WAIT_MS = 200;
const NAMES = Array.from({ length: COUNT }, (_, index) => `shout${index}`);

const tool = (name, body) => `module.exports = {
  getMetadata: () => ({ id: '${name}' }),
  getSchema: () => ({ type: 'object', properties: { text: { type: 'string' } }, required: ['text'] }),
  async execute({ text }) { ${body} },
};`;

async function textOf({ client }, name) {
  const { content, isError } = await client.callTool({ name, arguments: INPUT });
  assert.ok(!isError, content[0].text);
  return content[0].text;
}

/** Both servers are new, so the round that does not count is their first. */
async function compareServers(row, measure) {
  const folder = folderWith({
    ...Object.fromEntries(
      NAMES.map((name) => [`${name}.tool.js`, tool(name, `return text.toUpperCase() + ' ${name}';`)]),
    ),
    'wait.tool.js': tool('wait', `await new Promise((end) => setTimeout(end, ${WAIT_MS})); return text;`),
  });
  const ours = await connect(CLI, 'mcp', '--workspace', folder);
  const peer = await connect(PEER, String(WAIT_MS), ...NAMES);
  await compare({ ...row, ours: () => measure(ours), peer: () => measure(peer) });
  await Promise.all([ours.close(), peer.close()]);
}

module.exports = async () => {
  await compareServers(
    { work: `${COUNT} tools called in turn over MCP / one SDK server with them all`, goal: 4, rounds: 31 },
    async (server) => {
      const answer = [];
      const next = async () => answer.push(await textOf(server, NAMES[answer.length % COUNT]));
      return { amount: (await timedEach(BATCH, next)).amount, answer };
    },
  );
  await compareServers(
    { work: `${COUNT} calls at once of a tool that waits ${WAIT_MS} ms / an SDK server`, goal: 1.5 },
    (server) => timed(() => Promise.all(NAMES.map(() => textOf(server, 'wait')))),
  );
};
