import { randomInt } from 'node:crypto';
import fs from 'node:fs';
import { PIECE_BYTES } from '../../protocol/sql-guest';
import { withDescriptor } from '../../store/disk';
import { headerOf, readInto } from './content';
import { listPieces, type Pieces } from './database-store';
import { CHANGE_COUNTERS, JOURNAL_MAGIC, pageBytesOf } from './format';
import { replaceByRename, syncFolderOf } from './replace';
import { stampOf, type Stamp } from './stamp';

// The format is that of SQLite's rollback journal: https://sqlite.org/fileformat.html#the_rollback_journal
const SECTOR_BYTES = 512;
const CHECKSUM_STEP = 200;

function words(...numbers: number[]): Buffer {
  const bytes = Buffer.alloc(4 * numbers.length);
  numbers.forEach((number, at) => bytes.writeUInt32BE(number >>> 0, 4 * at));
  return bytes;
}

/** A file before it is overwritten: its size, and the pages that change or go, by their positions. */
interface Original {
  size: number;
  pageBytes: number;
  pages: [position: number, bytes: Uint8Array][];
}

function originalOf(descriptor: number, next: Uint8Array[]): Original {
  const [{ size }, pageBytes] = [fs.fstatSync(descriptor), pageBytesOf(headerOf(descriptor))];
  const pages: Original['pages'] = [];
  const buffer = Buffer.allocUnsafe(PIECE_BYTES);
  for (let start = 0; start < size; start += PIECE_BYTES) {
    const [old, piece] = [readInto(buffer, descriptor, start), next[start / PIECE_BYTES]];
    for (let at = 0; at + pageBytes <= old.length; at += pageBytes) {
      const page = old.subarray(at, at + pageBytes);
      if (!piece || !page.equals(piece.subarray(at, at + pageBytes)))
        pages.push([start + at, Buffer.from(page)]);
    }
  }
  return { size, pageBytes, pages };
}

/** The form from which any SQLite restores it. */
function* journalOf({ size, pageBytes, pages }: Original): Iterable<Uint8Array> {
  const nonce = randomInt(2 ** 32);
  const header = words(pages.length, nonce, Math.floor(size / pageBytes), SECTOR_BYTES, pageBytes);
  yield Buffer.concat([JOURNAL_MAGIC, header], SECTOR_BYTES);
  for (const [position, page] of pages) {
    let checksum = nonce;
    for (let at = pageBytes - CHECKSUM_STEP; at > 0; at -= CHECKSUM_STEP) checksum += page[at]!;
    yield Buffer.concat([words(position / pageBytes + 1), page, words(checksum)]);
  }
}

async function overwrite(file: string, parts: Original['pages'], size: number): Promise<void> {
  const handle = await fs.promises.open(file, 'r+');
  try {
    for (const [position, bytes] of parts) {
      for (let at = 0; at < bytes.length;)
        at += fs.writeSync(handle.fd, bytes, at, bytes.length - at, position + at);
    }
    await handle.truncate(size);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/**
 * For a file that would lose its owner or its hard links in a rename. It is written in place as SQLite
 * writes: behind a journal, from which the next reader restores the old file if the write is cut short.
 */
export async function overwriteWithJournal(
  file: string,
  pieces: Pieces,
  stats: fs.Stats | undefined,
  lastCheck: () => unknown,
): Promise<Stamp | undefined> {
  const next = await listPieces(pieces);
  const header = withDescriptor(file, headerOf);
  // A program that has the file open drops its cache when this number changes.
  for (const offset of header.length > 0 ? CHANGE_COUNTERS : []) {
    next[0]!.set(words(header.readUInt32BE(CHANGE_COUNTERS[0]) + 1), offset);
  }
  const old = withDescriptor(file, (descriptor) => originalOf(descriptor, next));
  const journal = `${file}-journal`;
  await replaceByRename(journal, journalOf(old), stats, lastCheck);
  try {
    const size = next.reduce((sum, { length }) => sum + length, 0);
    await overwrite(
      file,
      next.map((piece, index) => [index * PIECE_BYTES, piece]),
      size,
    );
  } catch (error) {
    await overwrite(file, old.pages, old.size);
    await fs.promises.rm(journal);
    throw error;
  }
  const stamp = stampOf(file);
  await fs.promises.rm(journal);
  await syncFolderOf(file);
  return stamp;
}
