import { randomInt } from 'node:crypto';
import fs from 'node:fs';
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

/** The pages of `old` that `next` changes or drops, in the form from which any SQLite restores them. */
function journalOf(old: Buffer, next: Uint8Array): Buffer {
  const pageBytes = pageBytesOf(old);
  const [pageCount, nonce] = [Math.floor(old.length / pageBytes), randomInt(2 ** 32)];
  const records: Buffer[][] = [];
  for (let number = 1; number <= pageCount; number++) {
    const range = [(number - 1) * pageBytes, number * pageBytes];
    const page = old.subarray(...range);
    if (page.equals(next.subarray(...range))) continue;
    let checksum = nonce;
    for (let at = pageBytes - CHECKSUM_STEP; at > 0; at -= CHECKSUM_STEP) checksum += page[at]!;
    records.push([words(number), page, words(checksum)]);
  }
  const header = [JOURNAL_MAGIC, words(records.length, nonce, pageCount, SECTOR_BYTES, pageBytes)];
  return Buffer.concat([Buffer.concat(header, SECTOR_BYTES), ...records.flat()]);
}

async function overwrite(file: string, bytes: Uint8Array): Promise<void> {
  const handle = await fs.promises.open(file, 'r+');
  try {
    await handle.writeFile(bytes);
    await handle.truncate(bytes.length);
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
  const next = Buffer.concat(await listPieces(pieces));
  const old = await fs.promises.readFile(file);
  // A program that has the file open drops its cache when this number changes.
  for (const offset of old.length > 0 && next.length > 0 ? CHANGE_COUNTERS : []) {
    words(old.readUInt32BE(CHANGE_COUNTERS[0]) + 1).copy(next, offset);
  }
  const journal = `${file}-journal`;
  await replaceByRename(journal, [journalOf(old, next)], stats, lastCheck);
  try {
    await overwrite(file, next);
  } catch (error) {
    await overwrite(file, old);
    await fs.promises.rm(journal);
    throw error;
  }
  const stamp = stampOf(file);
  await fs.promises.rm(journal);
  await syncFolderOf(file);
  return stamp;
}
