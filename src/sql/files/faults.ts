import fs from 'node:fs';
import path from 'node:path';
import { messageOf, systemCodeOf, ToolcribError } from '../../base/errors';
import { tooLarge } from '../../protocol/frames';
import { LARGEST_DATABASE_BYTES } from '../../protocol/sql-guest';
import { isBusy, isFull, RESULT, resultCodeOf } from './native-sqlite';
import type { Stamp } from './stamp';

export const MAGIC = Buffer.from('SQLite format 3\0');
const CAUSES: Record<string, [cause: string, hint: string]> = {
  ENOSPC: ['the disk is full', 'Free some space, and try again.'],
  EDQUOT: ['the disk quota is used up', 'Free some space, and try again.'],
  EROFS: ['the file system is read-only', 'Work on a copy in another folder.'],
  EACCES: ['permission is denied', 'Check the permissions of the file and its folder, or work on a copy.'],
  EPERM: ['permission is denied', 'Check the permissions of the file and its folder, or work on a copy.'],
  ENOENT: ['its folder does not exist', 'Make the folder, or correct the path.'],
  ENOTDIR: ['its folder does not exist', 'Make the folder, or correct the path.'],
};

export function isDatabase(header: Uint8Array): boolean {
  return MAGIC.equals(header.subarray(0, MAGIC.length));
}

export function checkDatabase(file: string, { stats, header }: Stamp, walBytes: number): void {
  if (!stats.isFile())
    throw new ToolcribError('INVALID_DATA', `${file} is not a file.`, { hint: 'Name an SQLite file.' });
  if (stats.size + walBytes > LARGEST_DATABASE_BYTES) {
    const { message } = tooLarge(file, stats.size + walBytes, LARGEST_DATABASE_BYTES);
    throw new ToolcribError('TOO_LARGE', message, {
      hint: 'Copy the tables that you need into a smaller database.',
    });
  }
  if (stats.size === 0 || isDatabase(header)) return;
  throw new ToolcribError('INVALID_DATA', `${file} is not an SQLite database, or it is encrypted.`, {
    hint: /\.(csv|tsv|json|jsonl|ndjson)$/i.test(file)
      ? 'Import it as a table instead.'
      : 'Check the path. An encrypted database must be decrypted by the program that made it.',
  });
}

/** Neither root nor a rename would be stopped by a file's read-only mode. */
export function checkWritable(file: string, stats: fs.Stats | undefined): void {
  if (!stats) return;
  if ((stats.mode & 0o222) === 0) throw Object.assign(new Error(), { code: 'EACCES' });
  fs.accessSync(file, fs.constants.W_OK);
}

export function fileFault(doing: 'read' | 'save', file: string, thrown: unknown): ToolcribError {
  if (thrown instanceof ToolcribError) return thrown;
  if (isBusy(thrown)) return locked(file);
  if (systemCodeOf(thrown) === 'EBUSY') return openElsewhere(file);
  const result = resultCodeOf(thrown);
  if (result === RESULT.corrupt || result === RESULT.notADatabase) {
    const message = `Cannot ${doing} ${file}. The database is damaged: ${messageOf(thrown)}.`;
    return new ToolcribError('INVALID_DATA', message, {
      hint: 'Restore it from a backup, or save what is left with the .recover command of sqlite3.',
    });
  }
  const systemCode = result === RESULT.readOnly ? 'EACCES' : (systemCodeOf(thrown) ?? '');
  const code = isFull(thrown) ? 'ENOSPC' : systemCode;
  const [cause, hint] = CAUSES[code] ?? [messageOf(thrown), 'Check the path and the disk.'];
  const kind =
    code === 'ENOENT' || code === 'ENOTDIR' ? 'NOT_FOUND' : doing === 'read' ? 'INVALID_DATA' : 'SQL_ERROR';
  return new ToolcribError(kind, `Cannot ${doing} ${file}: ${cause}.`, { hint });
}

export function locked(file: string): ToolcribError {
  return new ToolcribError('DATABASE_BUSY', `Another program has ${file} locked. Nothing was changed.`, {
    hint: 'End its transaction or close it, and run this again.',
  });
}

export function openElsewhere(file: string): ToolcribError {
  return new ToolcribError('DATABASE_BUSY', `Another program has ${file} open. Nothing was changed.`, {
    hint: 'Close that program. On Node 22.16 or later, Toolcrib can write while it stays open.',
  });
}

export function inUse(file: string, beside: string): ToolcribError {
  const name = path.basename(file);
  return new ToolcribError(
    'DATABASE_BUSY',
    `Another program may be using ${file}, since ${path.basename(beside)} is beside it. Nothing was changed.`,
    {
      hint:
        `Close that program. If none is running, the file is a leftover: \`sqlite3 "${name}" vacuum\` ` +
        'applies and clears it. Do not delete it, as it may hold data.',
    },
  );
}

export function changedMeanwhile(file: string): ToolcribError {
  const message = `Another program changed ${file} meanwhile, so this change was not saved.`;
  return new ToolcribError('DATABASE_BUSY', message, { hint: 'Run it again, on the data as it is now.' });
}
