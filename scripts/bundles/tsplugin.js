// The TypeScript server plugin, and the declarations that it shows to scripts.
const fs = require('node:fs');
const path = require('node:path');
const { ROOT } = require('../setup/commands');

const NAME = 'toolcrib-typescript-plugin';

/** The server loads a plugin only from the extension's node_modules. This package leads from there to dist/. */
const PLUGIN_PACKAGE = {
  [`node_modules/${NAME}/package.json`]: `${JSON.stringify({ name: NAME, version: '1.0.0', private: true })}\n`,
  [`node_modules/${NAME}/index.js`]: "module.exports = require('../../dist/tsplugin.js').createPlugin;\n",
};

/** Keeps the first paragraph of each doc comment, and `@deprecated`: the rest would double the size. */
function abridge(declarations) {
  return declarations.replace(/^ *\/\*\*\r?\n([\s\S]*?)\*\//gm, (_comment, body) => {
    const [summary] = body.replace(/^ *\* ?/gm, '').split(/\n\s*\n|^@|^```/m);
    return `/** ${summary.trim()}${body.includes('@deprecated') ? '\n@deprecated' : ''} */`;
  });
}

function copyTypes(emit, name, target) {
  const folder = path.join(ROOT, 'node_modules', name);
  for (const file of fs.readdirSync(folder, { recursive: true })) {
    if (!/\.d\.ts$|^LICENSE$/.test(file) || file.includes('node_modules')) continue;
    emit(`typings/${target}/${file}`, abridge(fs.readFileSync(path.join(folder, file), 'utf8')));
  }
}

module.exports = {
  PLUGIN_PACKAGE,
  bundles: [{ entry: 'src/processes/tsplugin/plugin.ts', out: 'tsplugin.js' }],
  after({ emit }) {
    emit('typings/toolcrib-env.d.ts', fs.readFileSync(path.join(ROOT, 'typings', 'toolcrib-env.d.ts')));
    copyTypes(emit, '@types/node', 'node');
    copyTypes(emit, 'undici-types', 'undici-types');
    for (const [file, contents] of Object.entries(PLUGIN_PACKAGE)) emit(path.join(ROOT, file), contents);
  },
};
