// `npm test -- [FILE…] [--unit] [--grep PATTERN] [--jobs N] [--retries N]`: installs what is needed, builds, and runs the tests.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { ROOT, main } = require('./setup/commands');
const { installDependencies } = require('./setup/dependencies');
const { runJobs } = require('./testing/jobs');
const { SUITES, isUnitTest } = require('./testing/suites');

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

main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      unit: { type: 'boolean' },
      grep: { type: 'string' },
      jobs: { type: 'string', default: `${os.availableParallelism()}` },
      retries: { type: 'string', default: process.env.CI ? '1' : '0' },
    },
  });
  const places = positionals.map((place) => path.resolve(process.env.INIT_CWD ?? '.', place));
  const files = (places.length > 0 ? places : [path.join(ROOT, 'test')])
    .flatMap(testFilesAt)
    .filter((file) => !values.unit || isUnitTest(file));
  installDependencies();
  await require('../esbuild').build();

  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'crib-run-'));
  process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
  const options = { scratch, unit: values.unit, grep: values.grep, retries: Number(values.retries) };
  const jobs = [];
  for (const { suffix, jobsFor } of SUITES) {
    const own = files.filter((file) => file.endsWith(suffix));
    if (own.length > 0) jobs.push(...(await jobsFor(own, options)));
  }
  const { passed, failed, flaky } = await runJobs(jobs, { scratch, concurrency: Number(values.jobs) });
  for (const title of flaky) console.log(`Flaky, as it passed only when retried: ${title}`);
  for (const title of failed) console.log(`Failed: ${title}`);
  console.log(`\n${passed} passed, ${failed.length} failed`);
  process.exitCode = failed.length > 0 || passed === 0 ? 1 : 0;
});
