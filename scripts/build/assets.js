// What the build copies or generates beside the bundles.
const fs = require('node:fs');
const path = require('node:path');
const { chineseBundle } = require('../manifest/features');
const { generatedFiles } = require('../manifest/generate');
const { ROOT } = require('../setup/commands');
const { pluginFiles } = require('./typescript-plugin');

const read = (file, encoding) => fs.readFileSync(path.join(ROOT, file), encoding);

// pnpm is one file and its worker. Its native addons only clone files, and its node_modules only build addons.
const PNPM_FILES = ['dist/pnpm.cjs', 'dist/worker.js', 'dist/pnpmrc', 'LICENSE'];

/** A finding links to its rule, so each section of docs/rules.md is shipped as a page of its own. */
function rulePages() {
  const sections = read('docs/rules.md', 'utf8').split(/^## /m).slice(1);
  return sections.map((section) => [`rules/${section.split(/\s/, 1)[0]}.md`, `# ${section}`]);
}

/** @returns pairs of a path, absolute or from dist/, and its contents */
function assets() {
  return [
    ...generatedFiles(),
    // One copy of the library serves `require` and `import` alike.
    ['index.mjs', "export * from './index.js';\n"],
    ['l10n/bundle.l10n.zh-cn.json', JSON.stringify(chineseBundle())],
    ['sqlite.wasm', read('node_modules/sql.js/dist/sql-wasm.wasm')],
    ...PNPM_FILES.map((file) => [`pnpm/${path.basename(file)}`, read(`node_modules/pnpm/${file}`)]),
    ...rulePages(),
    ...pluginFiles(),
  ];
}

module.exports = { assets };
