const fs = require('node:fs');

module.exports = {
  bundles: [
    // The guest hands `import()` on to Node, so it must stay what it is.
    { entry: 'src/processes/guest/sql/main.ts', out: 'guest-sql.js', supported: {} },
    { entry: 'src/sql/files/main.ts', out: 'database-file.js' },
  ],
  after({ emit }) {
    emit('sqlite.wasm', fs.readFileSync(require.resolve('sql.js/dist/sql-wasm.wasm')));
  },
};
