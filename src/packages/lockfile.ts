import fs from 'node:fs';
import path from 'node:path';
import { installFailed } from '../base/errors';
import { withoutCredentials } from './report';

export const LOCKFILE = 'pnpm-lock.yaml';
// A package's entry has two spaces before it, and each of its dependencies six.
const ENTRY = /^ {2}'?(\S.*?)'?:/;
const LOCAL_DEPENDENCY = /^ {6}.*: '?(?:\S+@)?((?:file|link):.*?)'?$/;

function lockfileIn(folder: string): string {
  return fs.readFileSync(path.join(folder, LOCKFILE), 'utf8');
}

/** pnpm blocks git and URL sources, but lets a package ask for any folder of this machine, for its guest to read. */
export function refuseLocalSources(folder: string): void {
  let dependent = '';
  for (const line of lockfileIn(folder).split(/\r?\n/)) {
    dependent = ENTRY.exec(line)?.[1] ?? dependent;
    const source = LOCAL_DEPENDENCY.exec(line)?.[1];
    if (source === undefined) continue;
    throw installFailed(
      `Cannot install ${dependent}: it depends on something that is not in a registry (${source}).`,
      'Only registry packages are installed. Choose another version or another package.',
    );
  }
}

export function removeLockfileCredentials(folder: string): void {
  const withoutQueries = lockfileIn(folder).replace(/(tarball: [^?\s]+)\?[^\s'}]*/g, '$1');
  fs.writeFileSync(path.join(folder, LOCKFILE), withoutCredentials(withoutQueries));
}

export function copyLockfile(from: string, to: string): void {
  if (!fs.existsSync(path.join(from, LOCKFILE))) return;
  const locked = lockfileIn(from);
  // A recorded download address has lost its credentials, and may belong to a registry no longer in use.
  if (!locked.includes('tarball:')) fs.writeFileSync(path.join(to, LOCKFILE), locked);
}
