import childProcess, { type ChildProcess, type SpawnOptions } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { tryOr } from '../../base/errors';
import { windowsProgram } from '../../base/windows';

// Taken before the guards are up: looking for a program is no denial of the script's.
const { statSync } = fs;
const EXTENSIONS = ['.com', '.exe', '.bat', '.cmd'];
const BATCH_FILE = /\.(bat|cmd)$/i;
// cmd has no escape for a percent sign, but does not read a variable's value for more variables.
const PERCENT = 'TOOLCRIB_PERCENT';

/** A bare name is looked for on PATH, so that a file of the workspace cannot stand in for it. */
function findOnWindows(command: string, { cwd = '.', env = process.env }: SpawnOptions): string {
  // Of several spellings, Node passes on the first in this order.
  const [variable = 'PATH'] = Object.keys(env)
    .filter((name) => /^path$/i.test(name))
    .sort();
  const onPath = (env[variable] ?? '').replaceAll('"', '').split(';');
  const folders = /[\\/]/.test(command) ? [String(cwd)] : onPath.filter((folder) => path.isAbsolute(folder));
  const extensions = EXTENSIONS.includes(path.extname(command).toLowerCase()) ? [''] : EXTENSIONS;
  const files = folders.flatMap((folder) => extensions.map((end) => path.resolve(folder, command + end)));
  return files.find((file) => tryOr(() => statSync(file).isFile(), false)) ?? command;
}

/** Inside quotes, cmd takes `&`, `|` and the like for text. A doubled quote keeps it inside them. */
function quotedForBatch(word: string): string {
  if (/[\r\n]/.test(word))
    throw new TypeError('An argument of a .cmd or .bat file cannot hold a line break.');
  if (/^[\w@+./:\\-]+$/.test(word)) return word;
  const escaped = word.replace(/(\\*)("|$)/g, '$1$1$2$2').replaceAll('%', `%${PERCENT}%`);
  return `"${escaped}"`;
}

/** `spawn`, which on Windows also starts batch files such as `npm` and `npx`. Arguments stay text. */
export function spawnProgram(command: string, args: readonly string[], options: SpawnOptions): ChildProcess {
  if (process.platform !== 'win32' || options.shell) return childProcess.spawn(command, args, options);
  const file = findOnWindows(command, options);
  if (!BATCH_FILE.test(file)) return childProcess.spawn(file, args, { windowsHide: true, ...options });
  const line = [path.normalize(file), ...args].map(quotedForBatch).join(' ');
  return childProcess.spawn(windowsProgram('cmd.exe'), ['/d', '/v:off', '/s', '/c', `"${line}"`], {
    ...options,
    env: { ...(options.env ?? process.env), [PERCENT]: '%' },
    windowsHide: true,
    windowsVerbatimArguments: true,
  });
}
