const path = require('node:path');

module.exports = {
  lazyLibraries: { '@babel/parser': 'babel-parser', sucrase: 'sucrase' },
  bundles: [
    {
      entry: 'src/frontends/library/index.ts',
      out: 'index.js',
      split: ['src/workspace.ts', 'src/run/engine.ts', 'src/sessions/index.ts'],
    },
    // The guest hands `import()` on to Node, so it must stay what it is.
    { entry: 'src/processes/guest/script/main.ts', out: 'guest-script.js', supported: {} },
    { entry: 'src/processes/guest/build/main.ts', out: 'guest-build.js' },
  ],
  // One copy of the library serves `require` and `import` alike.
  after({ emit, dist }) {
    const names = Object.keys(require(path.join(dist, 'index.js'))).join(', ');
    emit('index.mjs', `import library from './index.js';\nexport const { ${names} } = library;\n`);
  },
};
