// Reads a commit with git's plumbing, which runs no hook or filter of the repository and changes nothing in it.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ToolcribError, tryOr } from '../../base/errors';
import { LIMITS, MIB } from '../../base/limits';
import { isInside } from '../../base/paths';
import { hasSourceExtension } from '../../base/source-files';
import { findProgram } from '../../sandbox/system-paths';
import { makeFolder } from '../../store/disk';

const MOST_BYTES = 512 * MIB;
const LINK_MODE = '120000';
/** Beside sources, what decides how a script is found and loaded. */
const SETTINGS = /(\.(jsonc?|ya?ml|lock|md|txt)|^\.gitignore|^\.npmrc)$/;

function git(folder: string, args: string[], signal?: AbortSignal, input = ''): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const program = findProgram('git');
    if (!program)
      throw new ToolcribError('NOT_FOUND', 'git is not installed.', {
        hint: 'Install it, or put it on PATH.',
      });
    const options = { encoding: 'buffer', maxBuffer: MOST_BYTES, signal, windowsHide: true } as const;
    const child = execFile(program, ['-C', folder, ...args], options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      if (signal?.aborted) return reject(error);
      const cause = stderr.toString().trim().split('\n')[0] || error.message;
      const hint = 'Run this in a git repository that has a commit.';
      reject(new ToolcribError('NOT_FOUND', `git cannot read ${folder}: ${cause}`, { hint }));
    });
    child.stdin?.on('error', () => undefined).end(input);
  });
}

const lineOf = (output: Buffer) => output.toString().replace(/\r?\n$/, '');

async function commitOf(folder: string, ref: string, signal?: AbortSignal): Promise<string> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`];
  const found = await git(folder, args, signal).catch(() => undefined);
  signal?.throwIfAborted();
  if (found) return lineOf(found);
  throw new ToolcribError('NOT_FOUND', `git knows no commit "${ref}".`, {
    hint: 'Name a commit, branch or tag. A shallow clone, as in CI, must fetch it first.',
  });
}

/** Undefined where that commit has no such file, or there is no repository. */
export function committedBytes(file: string, ref: string): Promise<Buffer | undefined> {
  return git(path.dirname(file), ['cat-file', 'blob', `${ref}:./${path.basename(file)}`]).catch(
    () => undefined,
  );
}

/** Writes the repository's sources and settings at `ref` into `target`. Gives the place of `folder` among them. */
export async function checkOut(
  folder: string,
  ref: string,
  target: string,
  signal?: AbortSignal,
): Promise<string> {
  const prefix = lineOf(await git(folder, ['rev-parse', '--show-prefix'], signal));
  const commit = await commitOf(folder, ref, signal);
  const listing = await git(folder, ['ls-tree', '-r', '-z', '--long', '--full-tree', commit], signal);
  const entries = [...listing.toString().matchAll(/(\d+) blob (\w+) +(\d+)\t([^\0]+)\0/g)]
    .map(([, mode, id, size, name]) => ({
      isLink: mode === LINK_MODE,
      id,
      size: Number(size),
      file: path.join(target, name!),
    }))
    .filter(({ isLink, size, file }) => {
      const name = path.basename(file).toLowerCase();
      const isWanted = isLink || hasSourceExtension(name) || SETTINGS.test(name);
      return isWanted && size <= LIMITS.valueBytes && isInside(file, target);
    })
    // Links come last, so that nothing is written through one.
    .sort((a, b) => Number(a.isLink) - Number(b.isLink));
  const contents = await git(
    folder,
    ['cat-file', '--batch'],
    signal,
    entries.map(({ id }) => `${id}\n`).join(''),
  );
  const root = path.resolve(target, prefix);
  for (const place of [root, ...entries.map(({ file }) => path.dirname(file))]) makeFolder(place);
  let at = 0;
  for (const { isLink, size, file } of entries) {
    const start = contents.indexOf('\n', at) + 1;
    const bytes = contents.subarray(start, start + size);
    at = start + size + 1;
    if (!isLink) fs.writeFileSync(file, bytes);
    else {
      const original = path.resolve(folder, path.relative(root, path.dirname(file)), bytes.toString());
      const copy = path.resolve(path.dirname(file), bytes.toString());
      // What a link leads to outside the repository has no history, and counts as it is now.
      tryOr(() => fs.symlinkSync(isInside(copy, target) ? copy : original, file), undefined);
    }
  }
  return root;
}
