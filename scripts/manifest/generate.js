// The build writes these files. `node scripts/manifest/generate.js` only checks that they are current.
const fs = require('node:fs');
const path = require('node:path');
const { ROOT } = require('../setup/commands');
const { combineManifests } = require('./combine');
const { readFromFeatures } = require('./features');

const asJson = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** @returns `[absolute path, contents]` for each generated file that is committed */
function generatedFiles() {
  const { texts, ...fields } = combineManifests(readFromFeatures('manifest.json'));
  const current = JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
  return Object.entries({
    'package.json': { ...current, ...fields },
    'package.nls.json': texts.en,
    'package.nls.zh-cn.json': texts.zh,
  }).map(([name, value]) => [path.join(ROOT, name), asJson(value)]);
}

module.exports = { generatedFiles };

if (require.main === module) {
  for (const [file, contents] of generatedFiles()) {
    if (fs.existsSync(file) && fs.readFileSync(file, 'utf8') === contents) continue;
    console.error(`${path.basename(file)} is stale. Run \`npm run build\` and commit it.`);
    process.exitCode = 1;
  }
}
