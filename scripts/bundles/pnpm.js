// pnpm is one file and its worker. Its native addons only clone files, and its node_modules only build addons.
const fs = require('node:fs');
const path = require('node:path');

const PNPM = path.dirname(require.resolve('pnpm'));
const FILES = ['dist/pnpm.cjs', 'dist/worker.js', 'dist/pnpmrc', 'LICENSE'];

module.exports = {
  bundles: [{ entry: 'src/packages/pnpm-entry.ts', out: 'pnpm/entry.js' }],
  after({ emit }) {
    for (const file of FILES) emit(`pnpm/${path.basename(file)}`, fs.readFileSync(path.join(PNPM, file)));
  },
};
