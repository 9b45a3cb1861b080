import fs from 'node:fs';
import path from 'node:path';
import { messageOf, ToolcribError } from '../../base/errors';
import { tooLarge } from '../../protocol/frames';
import { MIB } from '../../base/limits';
import { tokensOf } from '../../model/sql-lexer';
import type { TableImport } from '../../sql/query-types';
import { decodeNotebook } from '../../sql/notebook-bytes';
import { directivesOf } from '../../sql/notebook-text';
import { adviceForMissing } from '../../sql/missing-database';
import type { Cell } from '../../sql/query';
import { readText } from './input';
import { UsageError } from './invocation';
import { locate } from './locate';

const LARGEST_SQL_BYTES = 256 * MIB;

export interface SqlInput {
  cells: Cell[];
  db?: string;
  imports: TableImport[];
}

/** The absolute path of a database or data file. One that does not exist yet goes in the workspace. */
export function fileFrom(root: string, given: string): string {
  if (given === '') throw new UsageError('A path is empty.', 'Check the variable that should hold it.');
  if (given === ':memory:') return given;
  return path.resolve(root, locate(root, given));
}

/** `select 1 -- from a.sql` ends in .sql but is SQL, not a path. */
function fileNamedBy(root: string, argument: string): string | undefined {
  if (!/\.sql(nb)?$/i.test(argument)) return undefined;
  const file = fileFrom(root, argument);
  if (fs.existsSync(file)) return file;
  if (/--|\n|^\s*(select|with)\s/i.test(argument)) return undefined;
  throw new ToolcribError('NOT_FOUND', `There is no file ${file}.`, { hint: 'Check the path.' });
}

function readNotebook(file: string): Buffer {
  const { size } = fs.statSync(file);
  if (size > LARGEST_SQL_BYTES) throw tooLarge(file, size, LARGEST_SQL_BYTES);
  try {
    return fs.readFileSync(file);
  } catch (error) {
    throw new ToolcribError('INVALID_DATA', `Cannot read ${file}: ${messageOf(error)}`, {
      hint: 'Name a file that you can read.',
    });
  }
}

/** SQLite ends a comment only at LF, so with CR line ends one would hide the rest. A lone CR in quotes is data. */
function withLineFeeds(given: string): string {
  const text = given.replaceAll('\r\n', '\n');
  if (!text.includes('\r')) return text;
  const replaced = text.replaceAll('\r', '\n');
  let [result, copied] = ['', 0];
  for (const { kind, start, end } of tokensOf(replaced)) {
    if (kind !== 'string' && kind !== 'name') continue;
    result += replaced.slice(copied, start) + text.slice(start, end);
    copied = end;
  }
  return result + replaced.slice(copied);
}

/** The cells that the command's argument stands for, and what a notebook's directives say. */
export async function readSqlInput(root: string, argument: string, signal: AbortSignal): Promise<SqlInput> {
  const file = fileNamedBy(root, argument);
  if (!file && argument !== '-') return { cells: [{ text: argument }], imports: [] };
  if (!file || !/\.sqlnb$/i.test(file)) {
    const text = withLineFeeds(await readText(file ?? '-', LARGEST_SQL_BYTES, signal));
    return { cells: [{ text, origin: file ? { file, line: 1 } : undefined }], imports: [] };
  }
  const cells = (await decodeNotebook(readNotebook(file))).cells.filter(({ kind }) => kind === 'sql');
  const { database, imports } = directivesOf(cells);
  const beside = (given: string) => path.resolve(path.dirname(file), given);
  return {
    cells: cells.map(({ text, line }) => ({ text, origin: { file, line } })),
    db: database === undefined || database === ':memory:' ? undefined : beside(database),
    imports: imports.map((line) => ({ ...line, path: beside(line.path) })),
  };
}

export function existingDatabase(root: string, given: string): string {
  const db = fileFrom(root, given);
  if (fs.existsSync(db)) return db;
  throw new ToolcribError('NOT_FOUND', `There is no database ${db}.`, { hint: adviceForMissing(db) });
}
