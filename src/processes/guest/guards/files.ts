import fs from 'node:fs';
import os from 'node:os';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Confinement } from '../../../protocol/guest';
import type { Denier } from './denier';
import { restoreFileCalls } from './file-fallbacks';
import { ANCESTOR_OPERATIONS, FILE_OPERATIONS, IMMEDIATE_OPERATIONS } from './file-operations';
import { callBack, patch, type AnyFunction } from './patch';
import { PathChecker } from './path-checker';
import { codedError } from '../../../base/errors';

/** The path in an argument. A file descriptor or handle has none: it was checked when it was opened. */
export function pathIn(argument: unknown): string | undefined {
  if (typeof argument === 'string') return argument;
  if (argument instanceof Uint8Array) return Buffer.from(argument).toString();
  const isUrl = (argument as URL | undefined)?.protocol === 'file:';
  return isUrl ? fileURLToPath(argument as URL) : undefined;
}

/** Checks every path that a script gives to `fs`, after following its links, and reports what it refuses. */
export function guardFiles(confinement: Confinement, denier: Denier): void {
  const checker = new PathChecker(confinement);
  const [statSync, tmp] = [fs.statSync, os.tmpdir()];
  restoreFileCalls();

  /** Throws a refusal, or gives the answer for a folder that may only be known to exist, or gives nothing. */
  function check(name: string, args: unknown[]): { answer: unknown } | undefined {
    for (const [index, use] of FILE_OPERATIONS[name]!(args).entries()) {
      const file = use && pathIn(args[index]);
      if (!use || !file) continue;
      const real = checker.resolve(name === 'mkdtemp' ? `${file}XXXXXX` : file, use.follow);
      const respelled = checker.inGrantedCase(file);
      if (respelled !== file) args[index] = respelled;
      if (checker.allows(use.access, real)) continue;
      const onlyLooks = ANCESTOR_OPERATIONS.has(name) && (use.access === 'read' || name === 'mkdir');
      if (onlyLooks && isKnownFolder(real)) return { answer: answerForFolder(name, real, args[1]) };
      throw denier.deny(use.access, real);
    }
    return undefined;
  }

  function isKnownFolder(real: string): boolean {
    if (!checker.allows('read', real)) return checker.isAncestor(real);
    return statSync(real, { throwIfNoEntry: false })?.isDirectory() ?? false;
  }

  function answerForFolder(name: string, real: string, options: unknown): unknown {
    if (name === 'realpath') return real;
    if (name === 'stat' || name === 'lstat') return folderStats(real, options);
    if (name === 'access' || (options as { recursive?: boolean } | undefined)?.recursive) return undefined;
    throw Object.assign(codedError('EEXIST', `EEXIST: file already exists, mkdir '${real}'`), { path: real });
  }

  function folderStats(real: string, options: unknown): fs.Stats | fs.BigIntStats {
    const bigint = (options as fs.StatOptions | undefined)?.bigint ?? false;
    try {
      return statSync(real, { bigint });
    } catch {
      // Node refuses it at level process. Another folder stands in, without its identity.
      return Object.assign(statSync(tmp, { bigint }), { ino: bigint ? 0n : 0 });
    }
  }

  const synchronous = (name: string) => (original: AnyFunction) =>
    function (this: unknown, ...args: unknown[]) {
      const known = check(name, args);
      return known ? known.answer : original.apply(this, args);
    };

  const promised = (name: string) => (original: AnyFunction) =>
    async function (this: unknown, ...args: unknown[]) {
      return synchronous(name)(original).apply(this, args);
    };

  const withCallback = (name: string) => (original: AnyFunction) =>
    function (this: unknown, ...args: unknown[]) {
      try {
        const known = check(name, args);
        if (known) return callBack(args, null, known.answer);
      } catch (error) {
        return callBack(args, error);
      }
      return original.apply(this, args);
    };

  // Newer versions of Node copy a tree in native code, unless a filter makes them ask about each entry.
  const checkingEntries =
    (original: AnyFunction) =>
    (from: unknown, to: unknown, ...rest: unknown[]) => {
      const options = (typeof rest[0] === 'function' ? undefined : rest.shift()) as
        fs.CopyOptions | undefined;
      const checked = (source: string, target: string, wanted: boolean) => {
        if (wanted) check('cp', [options?.dereference ? source : undefined, target]);
        return wanted;
      };
      const filter = (source: string, target: string) => {
        const wanted = options?.filter ? options.filter(source, target) : true;
        return wanted instanceof Promise
          ? wanted.then((yes) => checked(source, target, yes))
          : checked(source, target, wanted);
      };
      return original(from, to, { ...options, filter }, ...rest);
    };
  patch(fs, 'cp', checkingEntries);
  patch(fs, 'cpSync', checkingEntries);
  patch(fs.promises, 'cp', checkingEntries);

  patch(fs.realpathSync, 'native', synchronous('realpath'));
  patch(fs.realpath, 'native', withCallback('realpath'));
  for (const name of Object.keys(FILE_OPERATIONS)) {
    const immediate = IMMEDIATE_OPERATIONS.has(name);
    patch(fs, `${name}Sync`, synchronous(name));
    patch(fs, name, immediate ? synchronous(name) : withCallback(name));
    patch(fs.promises, name, immediate ? synchronous(name) : promised(name));
  }

  patch(fs, 'existsSync', (original) => (argument) => {
    const file = pathIn(argument);
    if (!file || file.includes('\0')) return false;
    const real = checker.resolve(file, true);
    if (checker.allows('read', real)) return original(real);
    if (checker.isAncestor(real)) return true;
    denier.noteProbe(real);
    return false;
  });
  const exists = (file: fs.PathLike, callback: (found: boolean) => void) =>
    process.nextTick(callback, fs.existsSync(file));
  Object.assign(fs, {
    exists: Object.assign(exists, { [promisify.custom]: async (file: fs.PathLike) => fs.existsSync(file) }),
  });
}
