// What runs under Wine, and what cannot.

const FILES = [
  'run/modules',
  'windows/walls',
  'packages/installer',
  'run/calls',
  'mcp/server',
  'sql/udfs',
  'sandbox/grants',
  'run/results',
  'windows/core',
  'windows/windows',
  'windows/editor-paths',
].map((name) => `test/${name}.test.ts`);

/** Parts of the titles of tests that are skipped, by the reason. */
const SKIPPED = {
  'Wine 8 has no links': ['follows no link out', 'a grant given through a link', 'moves on at a reinstall'],
  'Under Wine, a folder that another process watches cannot be removed': ['an added and a removed script'],
  'Wine 8 refuses the keep-alive option that fetch sets': ['a loopback server by fetch'],
  'Windows has no SIGUSR2': ['cannot signal its parent'],
  'Wine adds variables of its own to every process': ["none of the host's"],
};

module.exports = { FILES, SKIPPED };
