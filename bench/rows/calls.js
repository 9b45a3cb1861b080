const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: delay } = require('node:timers/promises');
const { openWorkspace } = require('../../dist');
const { CLEAN_ENV, HOME, folderWith, valueOf } = require('../fixtures');
const { compare, timed } = require('../measure');
const { INPUT, compareCalls, startAndCall, tool } = require('../shout');

// The time that an author takes at the least between a result and the next save.
const PAUSE_MS = 400;

async function repeatedCalls(withPackage) {
  const crib = await openWorkspace(folderWith({ 'shout.tool.js': tool('!', withPackage) }), { home: HOME });
  const through = `the library, ${withPackage ? 'with a package' : 'without packages'}`;
  const call = async () => valueOf(await crib.run('shout', INPUT));
  await compareCalls({ through, goal: 1, withPackage, call });
  await crib.close();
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
