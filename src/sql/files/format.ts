// SQLite's file format: https://sqlite.org/fileformat.html
import { createHash } from 'node:crypto';

export const HEADER_BYTES = 100;
export const JOURNAL_MAGIC = Buffer.from('d9d505f920a163d7', 'hex');
export const CHANGE_COUNTERS = [24, 92] as const;

const PAGE_SIZE = 16;
const WRITE_VERSION = 18;
const PAGE_COUNT = 28;
const FREELIST_TRUNK = 32;
const FREELIST_COUNT = 36;
const LARGEST_ROOT_PAGE = 52;
const POINTER_MAP_FREE_PAGE = 2;
/** What SQLite itself rewrites in a copy: journal mode, change counter and size, schema cookie, version. */
const BOOKKEEPING = [
  [18, 20],
  [24, 32],
  [40, 44],
  [92, 100],
] as const;

export function pageBytesOf(database: Buffer): number {
  const stated = database.length > 0 ? database.readUInt16BE(PAGE_SIZE) : 4096;
  return stated === 1 ? 65536 : stated;
}

export function isWal(database: Buffer): boolean {
  return database[WRITE_VERSION] === 2;
}

/** What tells two versions of a database apart. */
export interface Summary {
  /** Empty for an empty file. */
  header: Buffer;
  /** The same for a database and its copies, and after a checkpoint. */
  digest: string;
}

/** Takes a database in order, with at least its header in the first piece. */
export class Summariser {
  private readonly hash = createHash('sha256');
  private header: Buffer | undefined;

  add(piece: Buffer): Buffer {
    const isFirst = !this.header;
    if (isFirst) {
      this.header = Buffer.from(piece.subarray(0, HEADER_BYTES));
      const blanked = Buffer.concat([piece], HEADER_BYTES);
      for (const [start, end] of BOOKKEEPING) blanked.fill(0, start, end);
      this.hash.update(blanked);
    }
    this.hash.update(piece.subarray(isFirst ? HEADER_BYTES : 0));
    return piece;
  }

  summary(): Summary {
    return { header: this.header!, digest: this.hash.digest('hex') };
  }
}

export function summarise(database: Buffer): Summary {
  const summariser = new Summariser();
  summariser.add(database);
  return summariser.summary();
}

/** The start of a database, with a free page more where the database has only one. */
export function withSeveralPages(database: Buffer): Buffer {
  const pageBytes = pageBytesOf(database);
  if (database.length > pageBytes) return database;
  // With auto_vacuum, page 2 is a pointer map.
  const hasPointerMap = database.readUInt32BE(LARGEST_ROOT_PAGE) !== 0;
  const pages = hasPointerMap ? 3 : 2;
  const padded = Buffer.concat([database], pages * pageBytes);
  if (hasPointerMap) padded[pageBytes] = POINTER_MAP_FREE_PAGE;
  padded.writeUInt32BE(pages, PAGE_COUNT);
  padded.writeUInt32BE(pages, FREELIST_TRUNK);
  padded.writeUInt32BE(1, FREELIST_COUNT);
  return padded;
}
