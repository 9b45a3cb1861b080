const fs = require('node:fs');
const path = require('node:path');
const { ROOT, findProgram, run } = require('./commands');

function packagesIn(lockfile) {
  const file = path.join(ROOT, lockfile);
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')).packages : {};
}

/** Installs the project's npm packages, unless node_modules already holds what the lockfile names. */
function installDependencies() {
  const installed = packagesIn('node_modules/.package-lock.json');
  const isCurrent = Object.entries(packagesIn('package-lock.json')).every(
    ([name, { version, optional }]) => name === '' || optional || installed[name]?.version === version,
  );
  if (!isCurrent) run(findProgram('npm') ?? 'npm', ['ci', '--include=dev', '--no-audit', '--no-fund']);
}

module.exports = { installDependencies };
