// Runs groups of test files side by side, each in a process with a Toolcrib home of its own.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { ROOT } = require('../setup/commands');
const { readTally } = require('./tally');

/** Unless it is `alone`, a job's output is printed when it ends, so that lines of two jobs never mix. */
async function runJob({ title, command: [program, ...args], env }, { scratch, alone }) {
  const folder = fs.mkdtempSync(path.join(scratch, 'job-'));
  const [tallyFile, logFile, home] = ['tally', 'log', 'home'].map((name) => path.join(folder, name));
  const output = alone ? 'inherit' : fs.openSync(logFile, 'a');
  const startedAt = performance.now();
  const child = spawn(program, args, {
    cwd: ROOT,
    stdio: ['ignore', output, output],
    env: { ...process.env, TOOLCRIB_TEST_TALLY: tallyFile, TOOLCRIB_HOME: home, ...env },
  });
  const [status] = await once(child, 'exit');
  if (!alone) {
    fs.closeSync(output);
    const seconds = Math.round((performance.now() - startedAt) / 1000);
    console.log(`\n=== ${title} (${seconds} s) ===${fs.readFileSync(logFile, 'utf8')}`);
  }
  // An editor reports a crashed extension host as a success, so a missing tally is a failure too.
  const tally = readTally(tallyFile) ?? {
    passed: 0,
    failed: [`${title} ended before its tests did`],
    flaky: [],
  };
  if (status !== 0 && tally.failed.length === 0) tally.failed.push(`${title} ended with status ${status}`);
  return tally;
}

/** @returns the sum of their tallies */
async function runJobs(jobs, { scratch, concurrency, alone = jobs.length === 1 || concurrency === 1 }) {
  const waiting = [...jobs];
  const total = { passed: 0, failed: [], flaky: [] };
  async function work() {
    for (let job; (job = waiting.shift());) {
      const { passed, failed, flaky } = await runJob(job, { scratch, alone });
      total.passed += passed;
      total.failed.push(...failed);
      total.flaky.push(...flaky);
    }
  }
  await Promise.all(Array.from({ length: concurrency }, work));
  return total;
}

module.exports = { runJobs };
