import fs from 'node:fs';

/** What an operation does with one path argument. */
export interface PathUse {
  access: 'read' | 'write';
  /** Whether a link in the last path segment is followed. */
  follow: boolean;
}

const READ: PathUse = { access: 'read', follow: true };
const READ_LINK: PathUse = { access: 'read', follow: false };
const WRITE: PathUse = { access: 'write', follow: true };
const WRITE_LINK: PathUse = { access: 'write', follow: false };

const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, W_OK } = fs.constants;

function useOfFlags(flags: unknown): PathUse {
  if (typeof flags === 'number') return flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC) ? WRITE : READ;
  return typeof flags === 'string' && /[wa+]/.test(flags) ? WRITE : READ;
}

type Uses = (args: unknown[]) => (PathUse | undefined)[];

const fixed =
  (...uses: (PathUse | undefined)[]): Uses =>
  () =>
    uses;

/** Each `fs` function that takes a path, and what it does with its arguments. Streams go through `open`. */
export const FILE_OPERATIONS: Readonly<Record<string, Uses>> = {
  open: ([, flags]) => [useOfFlags(flags)],
  readFile: ([, options]) => [useOfFlags((options as { flag?: unknown } | undefined)?.flag)],
  access: ([, mode]) => [typeof mode === 'number' && mode & W_OK ? WRITE : READ],
  stat: fixed(READ),
  statfs: fixed(READ),
  realpath: fixed(READ),
  readdir: fixed(READ),
  opendir: fixed(READ),
  openAsBlob: fixed(READ),
  watch: fixed(READ),
  watchFile: fixed(READ),
  lstat: fixed(READ_LINK),
  readlink: fixed(READ_LINK),
  writeFile: fixed(WRITE),
  appendFile: fixed(WRITE),
  truncate: fixed(WRITE),
  chmod: fixed(WRITE),
  chown: fixed(WRITE),
  utimes: fixed(WRITE),
  mkdir: fixed(WRITE),
  mkdtemp: fixed(WRITE),
  lchmod: fixed(WRITE_LINK),
  lchown: fixed(WRITE_LINK),
  lutimes: fixed(WRITE_LINK),
  unlink: fixed(WRITE_LINK),
  rmdir: fixed(WRITE_LINK),
  rm: fixed(WRITE_LINK),
  rename: fixed(WRITE_LINK, WRITE_LINK),
  copyFile: fixed(READ, WRITE),
  cp: fixed(READ, WRITE),
  // A second name for a file is a way to write to it.
  link: fixed(WRITE, WRITE_LINK),
  symlink: fixed(undefined, WRITE_LINK),
};

/** These reveal only that a folder exists, so they may be used on the folders above a grant. */
export const ANCESTOR_OPERATIONS: ReadonlySet<string> = new Set([
  'stat',
  'lstat',
  'access',
  'realpath',
  'mkdir',
]);

/** These return no promise and take no completion callback, whichever module they are in. */
export const IMMEDIATE_OPERATIONS: ReadonlySet<string> = new Set(['watch', 'watchFile', 'openAsBlob']);
