import fs from 'node:fs';
import { systemCodeOf } from '../../base/errors';
import { withDescriptor } from '../../store/disk';
import { headerOf } from './content';
import { destinationOf } from './destination';
import { fileFault } from './faults';

const WAL_HEADER_BYTES = 32;
const WAL_INDEX_HEADER_BYTES = 48;

/** What tells cheaply whether a file has changed, even within one tick of the file system's clock. */
export interface Stamp {
  stats: fs.Stats;
  /** Has a database's change counter, a WAL's salts or its index's last commit. Empty for anything but a regular file. */
  header: Buffer;
}

/** Undefined where there is no such file. */
export function stampOf(file: string): Stamp | undefined {
  try {
    const stats = fs.statSync(file);
    return { stats, header: stats.isFile() ? withDescriptor(file, headerOf) : Buffer.alloc(0) };
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(systemCodeOf(error) ?? '')) return undefined;
    throw error;
  }
}

/** A database, and those of the files beside it that hold anything. */
export interface Stamps {
  main?: Stamp;
  wal?: Stamp;
  walIndex?: Stamp;
  journal?: Stamp;
}

export function stampsOf(given: string): Stamps {
  const file = destinationOf(given);
  // Some programs leave these behind: empty, or with `journal_mode = persist` a journal whose header is zeroed.
  const beside = (suffix: string) => {
    const stamp = stampOf(file + suffix);
    return stamp?.header[0] ? stamp : undefined;
  };
  try {
    const [main, wal, journal] = [stampOf(file), beside('-wal'), beside('-journal')];
    return { main, wal, journal, walIndex: wal && stampOf(`${file}-shm`) };
  } catch (error) {
    throw fileFault('read', given, error);
  }
}

export function areSameStamps(a: Stamps, b: Stamps): boolean {
  // Readers write to the index too, but not to its header.
  const lastCommit = ({ walIndex }: Stamps) => walIndex?.header.toString('hex', 0, WAL_INDEX_HEADER_BYTES);
  const files = ['main', 'wal', 'journal'] as const;
  return files.every((name) => isSameStamp(a[name], b[name])) && lastCommit(a) === lastCommit(b);
}

function isSameStamp(a: Stamp | undefined, b: Stamp | undefined): boolean {
  if (!a || !b) return a === b;
  const fields = ['ino', 'size', 'mtimeMs', 'ctimeMs'] as const;
  return fields.every((field) => a.stats[field] === b.stats[field]) && a.header.equals(b.header);
}

/** Until a WAL starts over it only grows, and holds every page that a checkpoint has written meanwhile. */
export function isSameWalRun(a: Stamp | undefined, b: Stamp | undefined): boolean {
  const [before, after] = [a, b].map((stamp) => stamp?.header.subarray(0, WAL_HEADER_BYTES));
  return before?.length === WAL_HEADER_BYTES && !!after?.equals(before);
}
