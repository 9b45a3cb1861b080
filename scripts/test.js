// `npm test [-- FILE…] [--grep PATTERN]`: installs what is needed, builds, and runs those test files or all.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { ROOT, main } = require('./setup/commands');
const { installDependencies } = require('./setup/dependencies');
const { SUITES } = require('./testing/suites');
const { readTally, recordTally } = require('./testing/tally');

const isTest = (file) => SUITES.some(({ suffix }) => file.endsWith(suffix));

function testFilesAt(place) {
  if (!fs.existsSync(place)) throw new Error(`${place} does not exist.`);
  const files = fs.statSync(place).isDirectory()
    ? fs.readdirSync(place, { recursive: true }).map((name) => path.join(place, name))
    : [place];
  const tests = files.filter(isTest).sort();
  const suffixes = SUITES.map(({ suffix }) => suffix).join(', ');
  if (tests.length === 0) throw new Error(`${place} holds no test. Test files end in ${suffixes}.`);
  return tests;
}

/** A suite that could not start, or ended badly without a failed test, still counts as a failure. */
async function runSuite(suite, files, options) {
  console.log(`\n=== ${suite.title} ===`);
  const failedBefore = readTally().failed;
  const succeeded = await suite.run(files, options).catch((error) => console.error(error.message));
  if (!succeeded && readTally().failed === failedBefore) recordTally({ passed: 0, failed: 1 });
}

main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { grep: { type: 'string' } },
  });
  const places = positionals.map((place) => path.resolve(process.env.INIT_CWD ?? '.', place));
  const files = (places.length > 0 ? places : [path.join(ROOT, 'test')]).flatMap(testFilesAt);
  installDependencies();
  await require('../esbuild').build();

  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'crib-run-'));
  process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
  process.env.TOOLCRIB_TEST_TALLY = path.join(scratch, 'tally');
  process.env.TOOLCRIB_HOME = path.join(scratch, 'home');
  for (const suite of SUITES) {
    const own = files.filter((file) => file.endsWith(suite.suffix));
    if (own.length > 0) await runSuite(suite, own, { scratch, grep: values.grep });
  }
  const { passed, failed } = readTally();
  console.log(`\n${passed} passed, ${failed} failed`);
  process.exitCode = failed > 0 || passed === 0 ? 1 : 0;
});
