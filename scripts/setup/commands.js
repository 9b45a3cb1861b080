// Runs other programs for the scripts in this folder. Needs nothing from node_modules.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const ROOT = path.resolve(__dirname, '..', '..');

/** The full path of a program on PATH, or in the folders that Debian leaves off a user's PATH. */
function findProgram(name) {
  const folders = [...(process.env.PATH ?? '').split(path.delimiter), '/usr/sbin', '/sbin'].filter(Boolean);
  const suffixes = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return folders
    .flatMap((folder) => suffixes.map((suffix) => path.resolve(folder, name + suffix)))
    .find((file) => fs.existsSync(file) && fs.statSync(file).isFile());
}

/** Runs a program in the project's folder, on this terminal. @returns whether it succeeded */
function attempt(program, args, options = {}) {
  const shell = program.endsWith('.cmd'); // Windows starts a batch file only through its shell.
  const quote = (word) => (shell ? `"${word}"` : word);
  const { status, error } = spawnSync(quote(program), args.map(quote), {
    cwd: ROOT,
    stdio: 'inherit',
    shell,
    ...options,
  });
  if (error) console.error(error.message);
  return status === 0;
}

function run(program, args, options) {
  if (!attempt(program, args, options)) throw new Error(`Failed: ${[program, ...args].join(' ')}`);
}

/** Runs a script's main function, and reports its failure in one line. */
function main(work) {
  work().catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}

module.exports = { ROOT, attempt, findProgram, main, run };
