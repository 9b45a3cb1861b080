// What `toolcrib mcp` computes while a file that is no script is rewritten five times a second.
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: delay } = require('node:timers/promises');
const { CLI, folderWith } = require('../fixtures');
const { compare } = require('../measure');
const { connect, tool } = require('../shout');

const SAVES = 10;
const PAUSE_MS = 200;
const FILES_IN_A_FOLDER = 50;
/** The catalog reads a file again for as long as it is this new. */
const SETTLE_MS = 2100;

/** Of all its threads. */
function cpuMs(pid) {
  const nanoseconds = (thread) => parseInt(fs.readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'));
  return fs.readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + nanoseconds(thread), 0) / 1e6;
}

async function serveAmong(count) {
  const folder = folderWith({ 'shout.tool.js': tool('!'), 'unrelated.js': '' });
  for (let n = 0; n < count; n++) {
    const file = path.join(folder, `part${Math.floor(n / FILES_IN_A_FOLDER)}`, `module${n}.js`);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, `exports.number = ${n};\n`);
  }
  await delay(SETTLE_MS);
  const { client, call, close } = await connect(CLI, 'mcp', '--workspace', folder);
  await client.listTools();
  async function measure(round) {
    const before = cpuMs(client.transport.pid);
    for (let save = 0; save < SAVES; save++) {
      fs.writeFileSync(path.join(folder, 'unrelated.js'), `exports.version = '${round}.${save}';\n`);
      await delay(PAUSE_MS);
    }
    return { amount: (cpuMs(client.transport.pid) - before) / SAVES, answer: await call() };
  }
  return { measure, close };
}

module.exports = async () => {
  const [many, few] = await Promise.all([serveAmong(10_000), serveAmong(100)]);
  const work = 'CPU time of `toolcrib mcp` for a save of an unrelated file, among 10,000 files / among 100';
  await compare({ work, goal: 2, rounds: 5, ours: many.measure, peer: few.measure });
  await Promise.all([many.close(), few.close()]);
};
