const path = require('node:path');
const { parse } = require('@babel/parser');
const esbuild = require('esbuild');
const { HOME, ROOT, SCRATCH, folderWith, longTool } = require('../fixtures');
const { compare, timedEach } = require('../measure');

const BATCH = 30;

/** The checker as it ships: bundled, not through a loader. */
function loadChecker() {
  const outfile = path.join(SCRATCH, 'checker.js');
  const contents = `export { Checker } from './src/language/check'; export { Workspace } from './src/workspace';`;
  const alias = { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' };
  esbuild.buildSync({
    stdin: { contents, resolveDir: ROOT },
    absWorkingDir: ROOT,
    outfile,
    bundle: true,
    platform: 'node',
    alias,
  });
  return require(outfile);
}

module.exports = async () => {
  const { Checker, Workspace } = loadChecker();
  const root = folderWith({ 'long.tool.js': longTool('long') });
  const checker = new Checker(new Workspace({ root, home: HOME }));
  await checker.check();
  const text = longTool('long');
  let edits = 0;
  const edited = () => `${text}\n// ${edits++}`;
  await compare({
    work: "all findings for a 600-line tool / @babel/parser's parse alone",
    goal: 4,
    ours: () => timedEach(BATCH, () => checker.checkText(path.join(root, 'long.tool.js'), edited()).length),
    peer: () => timedEach(BATCH, () => parse(edited()).errors.length),
  });
};
