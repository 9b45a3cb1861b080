// `npm run test:windows -- [FILE…] [--grep PATTERN] [--jobs N]`: the core's tests on Node for Windows, under Wine.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { ROOT, main } = require('./setup/commands');
const { installDependencies } = require('./setup/dependencies');
const { NODE_EXE, WINE_ENVIRONMENT, installWine, stopWine, windowsPath } = require('./setup/wine');
const { runJobs } = require('./testing/jobs');
const { FILES } = require('./testing/wine/plan');

/** esbuild for Windows crashes under Wine, so the TypeScript is compiled here. @returns the code by Windows path */
async function compile() {
  const entryPoints = ['src', 'test']
    .flatMap((top) =>
      fs.readdirSync(path.join(ROOT, top), { recursive: true }).map((name) => `${top}/${name}`),
    )
    .filter((file) => /(?<!\.d)\.ts$/.test(file) && !file.includes('/fixtures/'));
  const { outputFiles } = await require('esbuild').build({
    absWorkingDir: ROOT,
    entryPoints,
    outdir: ROOT,
    write: false,
    format: 'cjs',
    target: 'node22',
    supported: { 'dynamic-import': false },
    logLevel: 'error',
  });
  return Object.fromEntries(
    outputFiles.map((file) => [windowsPath(file.path.replace(/js$/, 'ts')), file.text]),
  );
}

main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { grep: { type: 'string' }, jobs: { type: 'string', default: `${os.availableParallelism()}` } },
  });
  installDependencies();
  installWine();
  process.on('exit', stopWine);
  await require('../esbuild').build();
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'crib-run-'));
  process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
  const compiled = path.join(scratch, 'compiled.json');
  fs.writeFileSync(compiled, JSON.stringify(await compile()));

  const jobs = (positionals.length > 0 ? positionals : FILES).map((file) => ({
    title: file,
    env: { ...WINE_ENVIRONMENT, TOOLCRIB_TEST_COMPILED: windowsPath(compiled) },
    command: [
      ...['wine', NODE_EXE, 'node_modules/mocha/bin/mocha.js', '--no-config', '--exit', '--timeout', '60000'],
      ...['--require', './scripts/testing/wine/setup.js', '--reporter', './scripts/testing/reporter.js'],
      ...['--retries', process.env.CI ? '1' : '0', ...(values.grep ? ['--grep', values.grep] : []), file],
    ],
  }));
  // Node under Wine cannot write to a Unix pipe, so output always goes through a file.
  const { passed, failed, flaky } = await runJobs(jobs, {
    scratch,
    concurrency: Number(values.jobs),
    alone: false,
  });
  for (const title of flaky) console.log(`Flaky, as it passed only when retried: ${title}`);
  for (const title of failed) console.log(`Failed: ${title}`);
  console.log(`\n${passed} passed, ${failed.length} failed`);
  process.exitCode = failed.length > 0 || passed === 0 ? 1 : 0;
});
