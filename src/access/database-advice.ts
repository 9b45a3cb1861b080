import fs from 'node:fs';
import path from 'node:path';
import type { Grants } from '../model/grants';
import { isInsideAny } from '../base/paths';

const CANNOT_OPEN = /unable to open database file|readonly database|SQLITE_(CANTOPEN|READONLY)/;
const DATABASE_NAME = /\.(db3?|sqlite3?)$/i;
const SKIPPED_FOLDER = /^(\.|node_modules$)/;
const SEARCH_DEPTH = 2;

/** By name only: opening a database here would drop the locks that a library's caller has on it. */
function databasesAt(place: string, depth: number): string[] {
  try {
    if (!fs.statSync(place).isDirectory())
      return DATABASE_NAME.test(place) || fs.existsSync(`${place}-wal`) ? [place] : [];
    const names = depth > 0 ? fs.readdirSync(place).filter((name) => !SKIPPED_FOLDER.test(name)) : [];
    return names.flatMap((name) => databasesAt(path.join(place, name), depth - 1));
  } catch {
    return [];
  }
}

/**
 * The granted database that a failure of SQLite's is likely about, where its folder may not be written. SQLite opens
 * files past the guest's guards, so no denial tells of it, and its message names no path.
 */
export function databaseInReadOnlyFolder(message: string, { read, write }: Grants): string | undefined {
  if (!CANNOT_OPEN.test(message)) return undefined;
  const databases = [...read, ...write]
    .flatMap((place) => databasesAt(place, SEARCH_DEPTH))
    .filter((file) => !isInsideAny(path.dirname(file), write));
  return (
    databases.find((file) => message.includes(path.basename(file))) ??
    databases.find((file) => fs.existsSync(`${file}-wal`)) ??
    databases[0]
  );
}
