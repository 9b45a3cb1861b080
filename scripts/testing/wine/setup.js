// Loaded by Mocha under Wine: runs the TypeScript that was compiled outside, and skips what Wine cannot do.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { SKIPPED } = require('./plan');

const compiled = JSON.parse(fs.readFileSync(process.env.TOOLCRIB_TEST_COMPILED, 'utf8'));
require.extensions['.ts'] = (module, file) => module._compile(compiled[file], file);

process.env.TOOLCRIB_HOME = path.resolve(process.env.TOOLCRIB_HOME);
// For pnpm, whether the command line starts it or a test does, with an environment of its own. No guest gets it.
// Wine gives a hidden console no title, and Node aborts when a library reads an empty one.
const NODE_OPTIONS = `--title=node --require ${JSON.stringify(require.resolve('./junctions'))}`;
const { spawn } = childProcess;
childProcess.spawn = (program, args, options) =>
  /(pnpm.entry|cli)\.js$/.test(args?.[0])
    ? spawn(program, args, { ...options, env: { NODE_OPTIONS, ...(options?.env ?? process.env) } })
    : spawn(program, args, options);

const skipped = Object.values(SKIPPED).flat();
exports.mochaHooks = {
  beforeEach() {
    if (skipped.some((part) => this.currentTest.fullTitle().includes(part))) this.skip();
  },
};
