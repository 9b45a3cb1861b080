import fs from 'node:fs';
import path from 'node:path';
import { ToolcribError, tryOr } from '../base/errors';
import { nearest } from '../base/nearest';

/** What to do about a database file that is not there. */
export function adviceForMissing(file: string): string {
  const [folder, name] = [path.dirname(file), path.basename(file)];
  if (!fs.existsSync(folder)) return 'Its folder does not exist either. Check the path.';
  const meant = nearest(name, databasesLike(name, folder));
  return meant ? `Did you mean ${meant}?` : 'Check the path.';
}

function databasesLike(name: string, folder: string): string[] {
  const ending = path.extname(name);
  return tryOr(() => fs.readdirSync(folder), [])
    .filter((other) => other !== name)
    .filter((other) => /\.(db3?|sqlite3?)$/i.test(other) || (ending !== '' && other.endsWith(ending)));
}

/** A missing file opens as an empty database, so a mistyped path first shows as a missing table. */
export function explainMissingFile(error: ToolcribError, file: string | undefined): ToolcribError {
  const lacksSchema =
    error.code === 'SQL_ERROR' && /^no such (table|view|index|trigger):/.test(error.message);
  if (!lacksSchema || file === undefined || fs.existsSync(file)) return error;
  const hint = `There is no database ${file}, so this ran on an empty one. ${adviceForMissing(file)}`;
  return new ToolcribError(error.code, error.message, { ...error.details, hint });
}
