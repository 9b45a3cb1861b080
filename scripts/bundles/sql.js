const fs = require('node:fs');

module.exports = {
  // The guest hands `import()` on to Node, so it must stay what it is.
  bundles: [{ entry: 'src/guest/sql/main.ts', out: 'guest-sql.js', supported: {} }],
  after({ emit }) {
    emit('sqlite.wasm', fs.readFileSync(require.resolve('sql.js/dist/sql-wasm.wasm')));
  },
};
