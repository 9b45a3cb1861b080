// Wine 8 has no junctions. pnpm makes one, from its store to the project, and installs as well without it.
const fs = require('node:fs');

if (/pnpm.entry\.js$/.test(process.argv[1] ?? '')) {
  fs.promises.symlink = async () => {};
  fs.symlinkSync = () => {};
  fs.symlink = (...args) => process.nextTick(args.at(-1), null);
}
