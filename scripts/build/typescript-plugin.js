// The package that leads the TypeScript server to the plugin, and the declarations that the plugin shows to scripts.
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

function typesOf(name, target) {
  const folder = path.join(ROOT, 'node_modules', name);
  return fs
    .readdirSync(folder, { recursive: true })
    .filter((file) => /\.d\.ts$|^LICENSE$/.test(file) && !file.includes('node_modules'))
    .map((file) => [`typings/${target}/${file}`, abridge(fs.readFileSync(path.join(folder, file), 'utf8'))]);
}

function pluginFiles() {
  return [
    ['typings/toolcrib-env.d.ts', fs.readFileSync(path.join(ROOT, 'typings', 'toolcrib-env.d.ts'))],
    ...typesOf('@types/node', 'node'),
    ...typesOf('undici-types', 'undici-types'),
    ...Object.entries(PLUGIN_PACKAGE).map(([file, contents]) => [path.join(ROOT, file), contents]),
  ];
}

module.exports = { PLUGIN_PACKAGE, pluginFiles };
