import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { makeFolder } from '../support/folders';

const SOURCE = path.join(__dirname, '..', '..', 'src');

/** Bundles a program that may require from src/, so that many copies of it start quickly. */
export function program(contents) {
  const outfile = path.join(makeFolder(), 'program.js');
  const define = { __dirname: JSON.stringify(SOURCE) };
  buildSync({ stdin: { contents, resolveDir: SOURCE }, bundle: true, platform: 'node', define, outfile });
  return (args = [], wrapper = []) => {
    const [command, ...rest] = [...wrapper, process.execPath, outfile, ...args];
    const child = spawn(command, rest, { stdio: ['ignore', 'pipe', 'inherit'] });
    let output = '';
    child.stdout.on('data', (text) => (output += text));
    return { child, output: () => output, ended: once(child, 'close').then(() => output.trim()) };
  };
}

export async function until(condition) {
  for (const deadline = Date.now() + 30_000; !condition(); await delay(20)) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${condition}`);
  }
}
