// What runs under Wine, and what cannot.

const FILES = [
  'test/windows/windows.test.ts',
  'test/packages/installer.test.ts',
  'test/sandbox/grants.test.ts',
  'test/sql/udfs.test.ts',
  'test/mcp/server.test.ts',
  'test/run/calls.test.ts',
  'test/sandbox/network.test.ts',
];

/** Parts of the titles of tests that are skipped, by what they need and Wine lacks. */
const SKIPPED = {};

module.exports = { FILES, SKIPPED };
