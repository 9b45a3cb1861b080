import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { shippedFile } from '../../src/shipped';
import { makeFolder } from './folders';

/** The built command line, as a real process in `cwd`, with a home of its own. */
export function commandLine(cwd, { home = path.join(makeFolder(), 'home'), env: sharedEnv = {} } = {}) {
  /** `ended` gives `{ code, stdout, stderr }`. With `input: null`, standard input stays open. */
  function start(args, { input = '', env = {}, ...options } = {}) {
    const child = spawn(process.execPath, [shippedFile('cli.js'), ...args], {
      cwd,
      env: { ...process.env, TOOLCRIB_HOME: home, ...sharedEnv, ...env },
      ...options,
    });
    const printed = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => (printed[name] += text));
    }
    child.stdin.on('error', () => {});
    if (input !== null) child.stdin.end(input);
    return { child, printed, ended: once(child, 'close').then(([code]) => ({ code, ...printed })) };
  }

  const run = (args, options) => start(args, options).ended;

  /** Adds `--json`, and `document`: all of standard output, parsed. */
  async function json(args, options) {
    const result = await run([...args, '--json'], options);
    try {
      return { ...result, document: JSON.parse(result.stdout) };
    } catch {
      throw new Error(`Standard output is not one JSON document:\n${result.stdout}\n${result.stderr}`);
    }
  }

  return { home, start, run, json };
}
