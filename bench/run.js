// `npm run bench [-- GROUP…]`: each row beside its peer, as a Markdown table. Linux, at level os.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { attempt, findProgram, main, run } = require('../scripts/setup/commands');
const { installDependencies } = require('../scripts/setup/dependencies');

main(async () => {
  const known = fs.readdirSync(path.join(__dirname, 'rows')).map((file) => path.basename(file, '.js'));
  const groups = process.argv.length > 2 ? process.argv.slice(2) : known;
  if (!groups.every((group) => known.includes(group))) throw new Error(`The groups are ${known.join(', ')}.`);
  installDependencies();
  if (!fs.existsSync(path.join(__dirname, 'node_modules')))
    run(findProgram('npm'), ['ci'], { cwd: __dirname });
  await require('../esbuild').build();
  process.env.TOOLCRIB_SANDBOX = 'os';
  console.log(`Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0].model}\n`);
  console.log('| ours / peer | ours | peer | ratio | quartiles | goal | met |');
  console.log('| --- | --- | --- | --- | --- | --- | --- |');
  // A process each, so that no group warms or burdens the next.
  for (const group of groups) {
    const args = ['-e', `require('./bench/rows/${group}')()`];
    if (!attempt(process.execPath, args)) process.exitCode = 1;
  }
});
