// The three kinds of test file, and how each is run.
const path = require('node:path');
const { canUseCodeServer, installCodeServer } = require('../setup/code-server');
const { attempt, findProgram } = require('../setup/commands');
const { installSystemPackages, TEST_PROGRAMS } = require('../setup/system-packages');
const { readTally, saveTally } = require('./tally');

const EDITOR_TIMEOUT_MS = 240_000;

/** On a developer's machine the other suites still run. Under CI nothing is left out. */
function leaveOut(what) {
  if (process.env.CI) throw new Error(`Cannot run ${what}, which is a failure under CI.`);
  console.error(`Skipped ${what}.`);
  return true;
}

function mochaArguments(files, grep, ...more) {
  const reporter = ['--reporter', require.resolve('./reporter')];
  return [
    require.resolve('mocha/bin/mocha.js'),
    ...reporter,
    ...(grep ? ['--grep', grep] : []),
    ...more,
    ...files,
  ];
}

/** Runs Node with loopback as its only network, so that neither browser nor editor can call out. */
function runOffline(args, env) {
  const namespaces = process.getuid() === 0 ? ['--net'] : ['--user', '--map-root-user', '--net'];
  if (!attempt('unshare', [...namespaces, 'true'])) {
    return leaveOut('the editor tests: this system does not let you create a network namespace');
  }
  const script = ['sh', '-c', '"$0" link set lo up && exec "$@"', findProgram('ip')];
  return attempt('unshare', [...namespaces, ...script, process.execPath, ...args], {
    env: { ...process.env, ...env },
  });
}

function prepareCodeServer() {
  if (installSystemPackages(['bwrap', 'chromium', 'ip', 'unshare']).length > 0) return false;
  installCodeServer();
  return true;
}

/** A process that ends with status 0 before Mocha has reported did not pass. */
function reported(run) {
  const before = readTally().reports;
  return run() && readTally().reports > before;
}

async function runCore(files, { grep }) {
  if (installSystemPackages(['bwrap']).length > 0) leaveOut('the tests of sandbox level "os"');
  if (installSystemPackages(['sqlite3']).length > 0) leaveOut('the tests that compare with a native SQLite');
  const absent = installSystemPackages(TEST_PROGRAMS);
  if (absent.length > 0) console.error(`The tests that start ${absent.join(', ')} will fail.`);
  return reported(() => attempt(process.execPath, mochaArguments(files, grep)));
}

async function runInHost(files, { grep }) {
  const env = { TOOLCRIB_TEST_PLAN: JSON.stringify({ files, grep, timeout: EDITOR_TIMEOUT_MS }) };
  const launch = (editor) => ['--require', 'tsx/cjs', 'test/editor/support/launch-host.ts', editor];
  if (!canUseCodeServer())
    return attempt(process.execPath, launch('desktop'), { env: { ...process.env, ...env } });
  if (!prepareCodeServer()) return leaveOut('the tests in the extension host');
  return runOffline(launch('code-server'), env);
}

async function runInBrowser(files, { grep, scratch }) {
  if (process.platform !== 'linux') {
    console.log('These tests drive code-server, which runs on Linux only.');
    return true;
  }
  if (!canUseCodeServer()) return leaveOut('the browser tests: they need micromamba, to install code-server');
  if (!prepareCodeServer()) return leaveOut('the browser tests');
  const vsix = path.join(scratch, 'toolcrib.vsix');
  await require('../package').writeVsix(vsix);
  const run = (file) =>
    runOffline(mochaArguments([file], grep, '--timeout', `${EDITOR_TIMEOUT_MS}`), {
      TOOLCRIB_TEST_VSIX: vsix,
    });
  return files.map((file) => withSecondTry(file, () => run(file))).every(Boolean);
}

/**
 * The editor moves the focus on timers of its own, and now and then a click loses that race. The tests of a file
 * share one editor, so under CI the whole file gets a second try, in a fresh one. Only that try is counted.
 */
function withSecondTry(file, run) {
  const restoreTally = saveTally();
  if (run()) return true;
  if (!process.env.CI) return false;
  console.error(`\n${path.basename(file)} failed, and is tried once more.`);
  restoreTally();
  return run();
}

const SUITES = [
  { suffix: '.test.ts', title: 'Core', run: runCore },
  { suffix: '.host.ts', title: 'In a real extension host', run: runInHost },
  { suffix: '.browser.ts', title: 'The packaged extension, in a browser', run: runInBrowser },
];

module.exports = { SUITES };
