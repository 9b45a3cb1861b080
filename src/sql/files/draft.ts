import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { tryOr } from '../../base/errors';
import { ownTempPrefix } from '../../sandbox/temp-folders';
import type { Pieces } from './database-store';
import { pageBytesOf, Summariser, withSeveralPages, type Summary } from './format';

/** A database that is about to be saved, as a private file. */
export interface Draft extends Summary {
  file: string;
  pageCount: number;
}

/** Lends `use` a private folder for copies. */
export async function withScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), ownTempPrefix()));
  try {
    return await use(folder);
  } finally {
    // A leftover copy is no reason to call a save failed.
    tryOr(() => fs.rmSync(folder, { recursive: true }), undefined);
  }
}

export async function writeDraft(folder: string, pieces: Pieces): Promise<Draft> {
  const file = path.join(folder, 'draft');
  const summariser = new Summariser();
  let size = 0;
  for await (const { buffer, byteOffset, length } of pieces) {
    const given = Buffer.from(buffer, byteOffset, length);
    const piece = summariser.add(size === 0 ? withSeveralPages(given) : given);
    fs.appendFileSync(file, piece);
    size += piece.length;
  }
  const summary = summariser.summary();
  return { ...summary, file, pageCount: Math.floor(size / pageBytesOf(summary.header)) };
}
