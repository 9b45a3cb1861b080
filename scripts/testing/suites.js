// The kinds of test file, and the jobs that run each.
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const {
  CODE_SERVER,
  canUseCodeServer,
  editorEnvironment,
  installCodeServer,
  profileArguments,
} = require('../setup/code-server');
const { ROOT, attempt, findProgram } = require('../setup/commands');
const { installSystemPackages, TEST_PROGRAMS } = require('../setup/system-packages');

const EDITOR_TIMEOUT_MS = 240_000;

/** On a developer's machine the other suites still run. Under CI nothing is left out. */
function leaveOut(what) {
  if (process.env.CI) throw new Error(`Cannot run ${what}, which is a failure under CI.`);
  console.error(`Skipped ${what}.`);
  return [];
}

function mocha(files, { grep, retries }, ...more) {
  return [
    process.execPath,
    require.resolve('mocha/bin/mocha.js'),
    ...['--reporter', require.resolve('./reporter'), '--retries', `${retries}`],
    ...(grep ? ['--grep', grep] : []),
    ...more,
    ...files,
  ];
}

/**
 * Installs code-server and a browser.
 * @returns the start of a command whose only network is loopback, so that neither can call out; or why there is none
 */
function prepareCodeServer() {
  if (!canUseCodeServer()) return { obstacle: 'they need micromamba, to install code-server' };
  const missing = installSystemPackages(['bwrap', 'chromium', 'ip', 'unshare', 'sqlite3']);
  if (missing.length > 0) return { obstacle: `they need ${missing.join(', ')}` };
  const namespaces = process.getuid() === 0 ? ['--net'] : ['--user', '--map-root-user', '--net'];
  if (!attempt('unshare', [...namespaces, 'true']))
    return { obstacle: 'this system does not let you create a network namespace' };
  installCodeServer();
  return {
    offline: ['unshare', ...namespaces, 'sh', '-c', '"$0" link set lo up && exec "$@"', findProgram('ip')],
  };
}

const shown = (file) => path.relative(ROOT, file).replaceAll(path.sep, '/');

/** These start no editor, install no package and need no program but Node. */
const UNIT_FOLDERS = [
  ...['access', 'base', 'catalog', 'editor', 'formats', 'guest', 'import', 'kinds', 'language', 'model'],
  ...['protocol', 'schema', 'syntaxes', 'webview'],
];

const isUnitTest = (file) => file.endsWith('.test.ts') && UNIT_FOLDERS.includes(shown(file).split('/')[1]);

function installTestPrograms() {
  if (installSystemPackages(['bwrap']).length > 0) leaveOut('the tests of sandbox level "os"');
  if (installSystemPackages(['sqlite3']).length > 0) leaveOut('the tests that compare with a native SQLite');
  const absent = installSystemPackages(TEST_PROGRAMS);
  if (absent.length > 0) console.error(`The tests that start ${absent.join(', ')} will fail.`);
}

/** One job for each folder: a process for each file would spend more time on starting than on testing. */
function coreJobs(files, options) {
  if (!options.unit) installTestPrograms();
  const folderOf = (file) => path.posix.dirname(shown(file)).split('/', 2).join('/');
  return [...new Set(files.map(folderOf))]
    .map((folder) => ({ folder, own: files.filter((file) => folderOf(file) === folder) }))
    .sort((first, second) => second.own.length - first.own.length)
    .map(({ folder, own }) => ({ title: folder, command: mocha(own, options) }));
}

function hostJobs(files, { grep, retries }) {
  const title = 'In a real extension host';
  const env = { TOOLCRIB_TEST_PLAN: JSON.stringify({ files, grep, retries, timeout: EDITOR_TIMEOUT_MS }) };
  const launch = [process.execPath, '--require', 'tsx/cjs', 'test/editor/support/launch-host.ts'];
  if (!canUseCodeServer()) return [{ title, env, command: [...launch, 'desktop'] }];
  const { offline, obstacle } = prepareCodeServer();
  if (obstacle) return leaveOut(`the tests in the extension host: ${obstacle}`);
  return [{ title, env, command: [...offline, ...launch, 'code-server'] }];
}

/** @returns the folder of extensions, which each editor copies: that is much quicker than installing again */
function installVsix(vsix, profile, offline) {
  const [program, ...args] = [...offline, ...CODE_SERVER, ...profileArguments(profile)];
  const env = { ...editorEnvironment(), HOME: profile, XDG_DATA_HOME: profile, EXTENSIONS_GALLERY: '{}' };
  execFileSync(program, [...args, '--install-extension', vsix], { env });
  return path.join(profile, 'extensions');
}

async function browserJobs(files, options) {
  if (process.platform !== 'linux') {
    console.log('Skipped the browser tests: they drive code-server, which runs on Linux only.');
    return [];
  }
  const { offline, obstacle } = prepareCodeServer();
  if (obstacle) return leaveOut(`the browser tests: ${obstacle}`);
  const vsix = path.join(options.scratch, 'toolcrib.vsix');
  await require('../package').writeVsix(vsix);
  const extensions = installVsix(vsix, path.join(options.scratch, 'editor'), offline);
  return files.map((file) => ({
    title: shown(file),
    env: { TOOLCRIB_TEST_VSIX: vsix, TOOLCRIB_TEST_EXTENSIONS: extensions },
    command: [...offline, ...mocha([file], options, '--timeout', `${EDITOR_TIMEOUT_MS}`)],
  }));
}

// The longest jobs start first, so that both cores are busy to the end.
const SUITES = [
  { suffix: '.host.ts', jobsFor: hostJobs },
  { suffix: '.browser.ts', jobsFor: browserJobs },
  { suffix: '.test.ts', jobsFor: coreJobs },
];

module.exports = { SUITES, isUnitTest };
