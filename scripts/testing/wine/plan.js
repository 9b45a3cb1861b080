// What runs under Wine, and what cannot.

const FILES = ['sql/udfs', 'sandbox/grants', 'windows/core', 'windows/windows'].map(
  (name) => `test/${name}.test.ts`,
);

/** Parts of the titles of tests that are skipped, by the reason. */
const SKIPPED = {
  'Wine 8 has no links': ['follows no link out', 'a grant given through a link'],
  'Wine 8 refuses the keep-alive option that fetch sets': ['a loopback server by fetch'],
  'Windows has no SIGUSR2': ['cannot signal its parent'],
  'Wine adds variables of its own to every process': ["none of the host's"],
};

module.exports = { FILES, SKIPPED };
