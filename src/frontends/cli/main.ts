#!/usr/bin/env node
import { HeadStart } from '../../run/head-start';
import { cacheFolderOf, resolveHome } from '../../store/home';

const argv = process.argv.slice(2);

function headStartFor([command, target]: string[]): HeadStart | undefined {
  if (command !== 'run' && command !== 'tool') return undefined;
  try {
    return new HeadStart(cacheFolderOf(resolveHome()), `${target} in ${process.cwd()}`);
  } catch {
    // The current folder is gone. The command says so, if it matters.
    return undefined;
  }
}

// Before the rest of the program is loaded.
const headStart = headStartFor(argv);

const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  // Once only: a second Ctrl-C ends the process on the spot.
  process.once(signal, () => interruption.abort());
}

async function main(): Promise<void> {
  const { runProgram } = await import('./program');
  // Not process.exit(), which would cut off output that a pipe has not taken yet.
  process.exitCode = await runProgram(argv, interruption.signal, headStart);
  await headStart?.launcher.dispose();
  // All work is done and all output taken by then. This skips only Node's freeing of its memory.
  process.once('beforeExit', () => process.exit());
}

void main();

// Without an export, esbuild takes this file for CommonJS and wraps all that it imports, which is then parsed twice.
export {};
