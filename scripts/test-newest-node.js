// `npm run test:newest-node`: the tests of the sandbox and the guest, on the newest Node that conda-forge has.
const fs = require('node:fs');
const path = require('node:path');
const { CACHE } = require('./setup/code-server');
const { findProgram, main, run } = require('./setup/commands');

const PREFIX = path.join(CACHE, 'node-newest');

main(async () => {
  if (!findProgram('micromamba'))
    throw new Error('This needs micromamba. Or run `npm test` with the newest Node.');
  const node = path.join(PREFIX, 'bin', 'node');
  const verb = fs.existsSync(node) ? 'update' : 'create';
  if (verb === 'create') fs.rmSync(PREFIX, { recursive: true, force: true });
  run('micromamba', [verb, '-y', '-q', '-p', PREFIX, '--override-channels', '-c', 'conda-forge', 'nodejs']);
  run(node, ['--version']);
  run(node, ['scripts/test.js', 'test/sandbox', 'test/run']);
});
