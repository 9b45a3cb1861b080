import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { foldersUpFrom } from '../base/paths';
import { messageOf, systemCodeOf, ToolcribError, type ErrorCode } from '../base/errors';

const ELSEWHERE = 'or set TOOLCRIB_HOME to another folder.';
const FAULTS: Record<string, [cause: string, hint: string]> = {
  ENOSPC: ['the disk is full', `Free some space, ${ELSEWHERE}`],
  EDQUOT: ['the disk quota is used up', `Free some space, ${ELSEWHERE}`],
  EROFS: ['the file system is read-only', `Make it writable, ${ELSEWHERE}`],
  EACCES: ['permission is denied', `Check who owns it, ${ELSEWHERE}`],
  EPERM: ['permission is denied', `Check who owns it, ${ELSEWHERE}`],
  ENOTDIR: ['a file is where a folder should be', `Move that file, ${ELSEWHERE}`],
  EEXIST: ['a file is where a folder should be', `Move that file, ${ELSEWHERE}`],
};

/** Puts a file system's refusal to write `target` into plain words. Any other error passes through. */
export function explainWriteFault(thrown: unknown, target: string, code: ErrorCode = 'CRASHED'): unknown {
  const fault = FAULTS[systemCodeOf(thrown) ?? ''];
  if (!fault) return thrown;
  return new ToolcribError(code, `Cannot write to ${target}: ${fault[0]}.`, { hint: fault[1] });
}

/** Why a write failed, in plain words where there are any. */
export function causeOfWriteFault(thrown: unknown): string {
  return FAULTS[systemCodeOf(thrown) ?? '']?.[0] ?? messageOf(thrown);
}

/** With its parents. @returns the outermost folder that it made, if any */
export function makeFolder(folder: string, mode?: number): string | undefined {
  try {
    return fs.mkdirSync(folder, { recursive: true, mode });
  } catch (error) {
    // A recursive mkdir reports a read-only or full disk as ENOENT; a plain one gives the real cause.
    if (systemCodeOf(error) === 'ENOENT')
      fs.mkdirSync(foldersUpFrom(folder).findLast((one) => !fs.existsSync(one)) ?? folder, { mode });
    throw error;
  }
}

export function makePrivateFolder(folder: string): void {
  makeFolder(folder, 0o700);
}

/** Follows no link. */
async function makeWritable(folder: string): Promise<void> {
  if (!(await fs.promises.lstat(folder).catch(() => undefined))?.isDirectory()) return;
  await fs.promises.chmod(folder, 0o700).catch(() => undefined);
  for (const entry of await fs.promises.readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (entry.isDirectory()) await makeWritable(path.join(folder, entry.name));
  }
}

/** Also where a program has made folders in it read-only, which stops every user but root. */
export async function removeTree(folder: string): Promise<void> {
  const remove = () => fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => makeWritable(folder).then(remove));
}

/**
 * Windows refuses a rename for a moment while a reader or a virus scanner has the file open. That program may write
 * meanwhile, so `check` comes before every try.
 */
export async function renamePatiently(from: string, to: string, check?: () => unknown): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    if (check) await check();
    try {
      return fs.renameSync(from, to);
    } catch (error) {
      const busy = ['EPERM', 'EACCES', 'EBUSY'].includes(systemCodeOf(error) ?? '');
      if (process.platform !== 'win32' || !busy || attempt === 20) throw error;
      await delay(attempt * 20);
    }
  }
}

interface ReplaceOptions {
  mode?: number;
  /** False where the content need not survive a loss of power. */
  flush?: boolean;
  /** For a caller that holds the file's lock: with one fixed name, drafts left by crashes do not pile up. */
  draft?: string;
  /** Runs just before the rename, and throws to prevent it. */
  check?: () => unknown;
}

/**
 * Writes a file atomically: a draft beside it is written, then renamed over it. A failure leaves no draft. `content`
 * may be a function that writes the draft itself.
 */
export async function replaceFile(
  file: string,
  content: string | Uint8Array | ((draft: string) => Promise<void>),
  options: ReplaceOptions = {},
): Promise<void> {
  const { mode, flush = true, draft = `${file}.${randomBytes(6).toString('hex')}.draft`, check } = options;
  try {
    if (typeof content === 'function') await content(draft);
    else fs.writeFileSync(draft, content, { mode, flush });
    await renamePatiently(draft, file, check);
  } catch (error) {
    await fs.promises.rm(draft, { force: true }).catch(() => undefined);
    throw error;
  }
}

/** For a package's files, which may start with a byte-order mark. */
export function readJson<T>(...segments: string[]): T {
  return JSON.parse(fs.readFileSync(path.join(...segments), 'utf8').replace(/^\uFEFF/, '')) as T;
}

export function withDescriptor<T>(file: string, use: (descriptor: number) => T): T {
  const descriptor = fs.openSync(file, 'r');
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Up to the last line end: the rest is still being written, or was cut off by a crash. */
export function wholeLines(descriptor: number, from: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  fs.readSync(descriptor, bytes, 0, length, from);
  return bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
}

/** The names in a folder; none if it is missing. */
export function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT') return [];
    throw error;
  }
}
