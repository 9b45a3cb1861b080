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

/** Rows for functions that always use their arguments in the same way. */
function always(names: string[], ...uses: (PathUse | undefined)[]): Record<string, Uses> {
  return Object.fromEntries(names.map((name) => [name, () => uses]));
}

/** Each `fs` function that takes a path, and what it does with its arguments. Streams go through `open`. */
export const FILE_OPERATIONS: Readonly<Record<string, Uses>> = {
  open: ([, flags]) => [useOfFlags(flags)],
  readFile: ([, options]) => [useOfFlags((options as { flag?: unknown } | undefined)?.flag)],
  access: ([, mode]) => [typeof mode === 'number' && mode & W_OK ? WRITE : READ],
  ...always(['stat', 'statfs', 'realpath', 'readdir', 'opendir', 'openAsBlob', 'watch', 'watchFile'], READ),
  ...always(['lstat', 'readlink'], READ_LINK),
  ...always(['writeFile', 'appendFile', 'truncate', 'chmod', 'chown', 'utimes', 'mkdir', 'mkdtemp'], WRITE),
  ...always(['lchmod', 'lchown', 'lutimes', 'unlink', 'rmdir', 'rm'], WRITE_LINK),
  ...always(['rename'], WRITE_LINK, WRITE_LINK),
  ...always(['copyFile', 'cp'], READ, WRITE),
  // A second name for a file is a way to write to it.
  ...always(['link'], WRITE, WRITE_LINK),
  ...always(['symlink'], undefined, WRITE_LINK),
};

/** These reveal only that a folder exists, so they may be used on the folders above a grant. */
export const ANCESTOR_OPERATIONS = new Set(['stat', 'lstat', 'access', 'realpath', 'mkdir']);

/** These return no promise and take no completion callback, whichever module they are in. */
export const IMMEDIATE_OPERATIONS: ReadonlySet<string> = new Set(['watch', 'watchFile', 'openAsBlob']);
