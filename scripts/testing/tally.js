// The suites run in several processes. Each adds its counts to the file that TOOLCRIB_TEST_TALLY names.
const fs = require('node:fs');

function recordTally({ passed, failed }) {
  fs.appendFileSync(process.env.TOOLCRIB_TEST_TALLY, `${JSON.stringify({ passed, failed })}\n`);
}

function readTally() {
  const file = process.env.TOOLCRIB_TEST_TALLY;
  const lines = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim().split('\n') : [];
  const total = (key) => lines.reduce((sum, line) => sum + JSON.parse(line)[key], 0);
  return { passed: total('passed'), failed: total('failed'), reports: lines.length };
}

/** @returns a function that forgets what was recorded since */
function saveTally() {
  const file = process.env.TOOLCRIB_TEST_TALLY;
  const saved = fs.existsSync(file) ? fs.readFileSync(file) : undefined;
  return () => (saved ? fs.writeFileSync(file, saved) : fs.rmSync(file, { force: true }));
}

module.exports = { readTally, recordTally, saveTally };
