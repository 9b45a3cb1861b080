const fs = require('node:fs');
const path = require('node:path');
const { CACHE, hasMicromamba, micromamba } = require('./conda');

const VERSION = '4.114.0';
const PREFIX = path.join(CACHE, `code-server-${VERSION}`);

/** The program and first argument that start code-server. */
const CODE_SERVER = [path.join(PREFIX, 'bin/node'), path.join(PREFIX, 'share/code-server/out/node/entry.js')];

const BUILT_IN_EXTENSIONS = path.join(PREFIX, 'share/code-server/lib/vscode/extensions');

const isInstalled = () => CODE_SERVER.every((file) => fs.existsSync(file));

function canUseCodeServer() {
  return process.platform === 'linux' && (isInstalled() || hasMicromamba());
}

function installCodeServer() {
  if (!isInstalled()) micromamba('create', PREFIX, `code-server=${VERSION}`);
}

/** The arguments that start code-server on loopback, with all its state in `profile`. */
function profileArguments(profile) {
  return [
    ...['--config', path.join(profile, 'config.yaml')],
    ...['--user-data-dir', path.join(profile, 'data')],
    ...['--extensions-dir', path.join(profile, 'extensions')],
    ...['--disable-telemetry', '--disable-update-check', '--disable-proxy'],
  ];
}

/** Without the variables by which a surrounding editor would take over the new one. */
function editorEnvironment() {
  const isForeign = (name) =>
    /^(VSCODE_|CODE_SERVER_|ELECTRON_RUN_AS_NODE$|PORT$|(HASHED_)?PASSWORD$)/.test(name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isForeign(name)));
}

module.exports = {
  BUILT_IN_EXTENSIONS,
  CODE_SERVER,
  canUseCodeServer,
  editorEnvironment,
  installCodeServer,
  profileArguments,
};
