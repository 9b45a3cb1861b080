import fs from 'node:fs';
import { systemCodeOf } from '../../protocol/errors';

// Covers a database's change counter, and the salts that tell one run of a WAL from the next.
const HEADER_BYTES = 100;
const WAL_HEADER_BYTES = 32;

/** What tells cheaply whether a file has changed, even within one tick of the file system's clock. */
export interface Stamp {
  stats: fs.Stats;
  /** Empty for anything but a regular file. */
  header: Buffer;
}

/** Undefined where there is no such file. */
export function stampOf(file: string): Stamp | undefined {
  let descriptor: number | undefined;
  try {
    const stats = fs.statSync(file);
    const header = Buffer.alloc(HEADER_BYTES);
    if (stats.isFile()) descriptor = fs.openSync(file, 'r');
    const length = descriptor === undefined ? 0 : fs.readSync(descriptor, header, 0, HEADER_BYTES, 0);
    return { stats, header: header.subarray(0, length) };
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(systemCodeOf(error) ?? '')) return undefined;
    throw error;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

export function isSameStamp(a: Stamp | undefined, b: Stamp | undefined): boolean {
  if (!a || !b) return a === b;
  const fields = ['ino', 'size', 'mtimeMs', 'ctimeMs'] as const;
  return fields.every((field) => a.stats[field] === b.stats[field]) && a.header.equals(b.header);
}

/** Until a WAL starts over it only grows, and holds every page that a checkpoint has written meanwhile. */
export function isSameWalRun(a: Stamp | undefined, b: Stamp | undefined): boolean {
  const [before, after] = [a, b].map((stamp) => stamp?.header.subarray(0, WAL_HEADER_BYTES));
  return before?.length === WAL_HEADER_BYTES && !!after?.equals(before);
}
