const { attempt, findProgram } = require('./commands');

const DEBIAN_PACKAGES = {
  bwrap: 'bubblewrap',
  cc: 'build-essential',
  chromium: 'chromium',
  'g++': 'build-essential',
  git: 'git',
  ip: 'iproute2',
  make: 'build-essential',
  openssl: 'openssl',
  python3: 'python3',
  sqlite3: 'sqlite3',
  unshare: 'util-linux',
  wine: ['wine', 'wine64'],
};

/** What the core tests start: to build addons, make a certificate and a repository, and as a script's program or browser. */
const TEST_PROGRAMS = ['cc', 'chromium', 'g++', 'git', 'make', 'openssl', 'python3'];

/**
 * As root, installs the programs that are missing. Otherwise prints the one command that does.
 * @returns the programs that are still missing
 */
function installSystemPackages(programs) {
  const missing = () => programs.filter((program) => !findProgram(program));
  if (process.platform !== 'linux' || missing().length === 0) return [];
  const packages = () => [...new Set(missing().flatMap((program) => DEBIAN_PACKAGES[program]))];
  if (process.getuid() === 0 && findProgram('apt-get')) {
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    attempt('apt-get', ['update', '-qq'], { env });
    attempt('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...packages()], { env });
  }
  if (missing().length > 0) {
    console.error(
      `Missing system packages. Install them with:\n  sudo apt-get install ${packages().join(' ')}`,
    );
  }
  return missing();
}

module.exports = { installSystemPackages, TEST_PROGRAMS };
