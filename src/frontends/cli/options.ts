// Groups of options that several commands share, each with the function that reads it.
import os from 'node:os';
import path from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import type { Grants, ScriptLimits } from '../../model/grants';
import { LIMITS } from '../../base/limits';
import type { Observer } from '../../model/outcome';
import type { RunOptions } from '../../model/run-options';
import type { Invocation } from './invocation';
import type { Output } from './output';

// Node's timers fire at once when given more than 2^31 ms.
const MAX_TIMEOUT_SECONDS = 2_000_000;
const MAX_MEMORY_MIB = 1024 * 1024;

export interface AllowOptions {
  allowRead?: string[];
  allowWrite?: string[];
  allowNet?: string[];
  allowBuild?: string[];
  allowRun?: boolean;
}

export interface LimitOptions {
  timeout?: number;
  memory?: number;
}

export interface CallOptions extends AllowOptions, LimitOptions {
  env?: string[];
  dryRun?: boolean;
}

export function repeatable(flags: string, description: string, wellFormed: RegExp = /./): Option {
  return new Option(flags, `${description} (repeatable)`).argParser((value, earlier: string[] = []) => {
    // An unset shell variable gives an empty path, which would stand for the whole workspace.
    if (!wellFormed.test(value)) throw new InvalidArgumentError(`Expected ${flags}.`);
    return [...earlier, value];
  });
}

function numberUpTo(most: number, unit: string): (text: string) => number {
  return (text) => {
    if (Number(text) > 0 && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a number of ${unit} above 0 and up to ${most}.`);
  };
}

export function allowOptions(): Option[] {
  return [
    repeatable('--allow-read <path>', 'read this file or folder'),
    repeatable('--allow-write <path>', 'read and write this file or folder'),
    repeatable('--allow-net <host>', 'reach this host; * is every host'),
    repeatable('--allow-build <package>', "run this package's install script"),
    new Option('--allow-run', 'start programs'),
  ];
}

export function timeoutOption(): Option {
  return new Option('--timeout <seconds>', `time limit (default: ${LIMITS.timeoutMs / 1000})`).argParser(
    numberUpTo(MAX_TIMEOUT_SECONDS, 'seconds'),
  );
}

export function memoryOption(): Option {
  return new Option('--memory <mib>', `memory limit (default: ${LIMITS.memoryMiB})`).argParser(
    numberUpTo(MAX_MEMORY_MIB, 'MiB'),
  );
}

export function envOption(): Option {
  return repeatable('--env <key[=value]>', "set a variable, or pass on this shell's", /^[^=]/);
}

/** Not `--env-file`, which Node would act on itself. `Invocation.dotenv` reads it. */
export function dotenvOption(): Option {
  return new Option(
    '--dotenv <file>',
    'variables from a .env file, each for the scripts that declare it',
  ).argParser((file) => {
    if (file === '' || file === '-') throw new InvalidArgumentError('Expected the name of a file.');
    return file;
  });
}

/** The options that apply to this call only, and are not stored. */
export function callOptions(): Option[] {
  const dryRun = new Option('--dry-run', 'use mock bridges, with no writes, network or programs');
  return [...allowOptions(), envOption(), timeoutOption(), memoryOption(), dryRun];
}

/** Holds only what was asked for. Relative paths start at `root`. */
export function grantsFrom(options: AllowOptions, root: string): Partial<Grants> {
  const { allowRead, allowWrite, allowNet, allowBuild, allowRun } = options;
  // A shell leaves the tilde alone in --allow-read=~/notes.
  const absolute = (file: string) => path.resolve(root, file.replace(/^~(?=$|[\\/])/, os.homedir));
  return {
    ...(allowRead && { read: allowRead.map(absolute) }),
    ...(allowWrite && { write: allowWrite.map(absolute) }),
    ...(allowNet && { net: allowNet }),
    ...(allowBuild && { build: allowBuild }),
    ...(allowRun && { run: true }),
  };
}

export function limitsFrom({ timeout, memory }: LimitOptions): ScriptLimits {
  return {
    ...(timeout && { timeoutMs: Math.max(1, Math.round(timeout * 1000)) }),
    ...(memory && { memoryMiB: Math.ceil(memory) }),
  };
}

export function variablesFrom({ env = [] }: { env?: string[] }, output: Output): Record<string, string> {
  return Object.fromEntries(
    env.flatMap((entry) => {
      const equals = entry.indexOf('=');
      if (equals > 0) return [[entry.slice(0, equals), entry.slice(equals + 1)]];
      const value = process.env[entry];
      if (typeof value === 'string') return [[entry, value]];
      output.warn(`--env ${entry} passes nothing: that variable is not set here.`);
      return [];
    }),
  );
}

export function observerOf({ output, signal }: Invocation): Observer {
  return { signal, onLog: output.log, onProgress: output.progress };
}

/** What `callOptions` ask for, as `Workspace.run` takes it. */
export function callSettingsFrom(invocation: Invocation<CallOptions>, root: string): RunOptions {
  const { options, output } = invocation;
  return {
    allow: grantsFrom(options, root),
    env: variablesFrom(options, output),
    dryRun: options.dryRun,
    ...limitsFrom(options),
    ...observerOf(invocation),
  };
}
