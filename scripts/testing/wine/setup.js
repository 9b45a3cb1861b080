// Loaded by Mocha under Wine: runs the TypeScript that was compiled outside, and skips what Wine cannot do.
const fs = require('node:fs');
const path = require('node:path');
const { SKIPPED } = require('./plan');

const compiled = JSON.parse(fs.readFileSync(process.env.TOOLCRIB_TEST_COMPILED, 'utf8'));
require.extensions['.ts'] = (module, file) => module._compile(compiled[file], file);

process.env.TOOLCRIB_HOME = path.resolve(process.env.TOOLCRIB_HOME);
// Reaches pnpm. A guest inherits no such variable.
process.env.NODE_OPTIONS = `--require ${JSON.stringify(require.resolve('./junctions'))}`;

const skipped = Object.values(SKIPPED).flat();
exports.mochaHooks = {
  beforeEach() {
    if (skipped.some((part) => this.currentTest.fullTitle().includes(part))) this.skip();
  },
};
