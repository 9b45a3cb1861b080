// npm runs this before `npm pack`, and when it installs Toolcrib from a git URL.
const path = require('node:path');
const { ROOT, main } = require('./setup/commands');
const { installDependencies } = require('./setup/dependencies');

main(async () => {
  // It also runs after an install in this folder, where `npm start` and `npm test` build for themselves.
  const isOwnInstall =
    /^(ci|install)$/.test(process.env.npm_command) && path.resolve(process.env.INIT_CWD ?? ROOT) === ROOT;
  if (isOwnInstall) return;
  installDependencies();
  await require('../esbuild').build();
  require('./release/types').writeTypes();
});
