// Tests run in several processes. Each writes its counts to the file that TOOLCRIB_TEST_TALLY names.
const fs = require('node:fs');

/** @param tally `passed` is a count; `failed` and `flaky` are the titles of tests */
function writeTally(tally) {
  fs.writeFileSync(process.env.TOOLCRIB_TEST_TALLY, JSON.stringify(tally));
}

/** Undefined where the process ended before its tests did. */
function readTally(file) {
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : undefined;
}

module.exports = { readTally, writeTally };
