// `npm run test:newest-node`: the tests of the sandbox, the guest, a session's commands, database files and MCP's conformance, on the newest Node that conda-forge has.
const fs = require('node:fs');
const path = require('node:path');
const { main, run } = require('./setup/commands');
const { CACHE, hasMicromamba, micromamba } = require('./setup/conda');

const PREFIX = path.join(CACHE, 'node-newest');
// There, files are read and saved under SQLite's own locks.
const DATABASE_TESTS = ['files', 'sharing', 'crashes', 'native', 'large'].map(
  (name) => `test/sql/${name}.test.ts`,
);

main(async () => {
  if (!hasMicromamba()) throw new Error('This needs micromamba. Or run `npm test` with the newest Node.');
  const node = path.join(PREFIX, 'bin', 'node');
  micromamba(fs.existsSync(node) ? 'update' : 'create', PREFIX, 'nodejs');
  run(node, ['--version']);
  run(node, [
    'scripts/test.js',
    'test/sandbox',
    'test/run',
    'test/mcp/conformance.test.ts',
    ...DATABASE_TESTS,
  ]);
  // A session runs the `node` that is on PATH.
  const env = { ...process.env, PATH: path.dirname(node) + path.delimiter + process.env.PATH };
  run(node, ['scripts/test.js', 'test/sessions/commands.test.ts', '--grep', 'fetch'], { env });
});
