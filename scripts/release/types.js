const fs = require('node:fs');
const path = require('node:path');
const { generateDtsBundle } = require('dts-bundle-generator');
const { exports: entries } = require('../../package.json');
const { ROOT } = require('../setup/commands');

/** One declaration file for each entry of the library, which names no package that its users may lack. */
function writeTypes() {
  const files = Object.values(entries).flatMap((entry) => entry.types ?? []);
  const sources = files.map((file) => ({
    filePath: path.join(ROOT, 'src', `${path.basename(file, '.d.ts')}.ts`),
    output: { noBanner: true, exportReferencedTypes: false },
  }));
  const texts = generateDtsBundle(sources, { preferredConfigPath: path.join(ROOT, 'tsconfig.json') });
  fs.mkdirSync(path.join(ROOT, 'dist', 'types'), { recursive: true });
  const preamble = '/// <reference lib="esnext.disposable" />\n';
  files.forEach((file, index) => fs.writeFileSync(path.join(ROOT, file), preamble + texts[index]));
}

module.exports = { writeTypes };
