import { ToolcribError } from '../base/errors';

export type ColumnType = 'INTEGER' | 'REAL' | 'TEXT';
export type ImportedValue = null | number | bigint | string;

export interface SkippedRow {
  line: number;
  /** Of a run of blank rows. */
  lastLine?: number;
  reason: 'title' | 'blank' | 'units' | 'rule' | 'header' | 'totals';
  text: string;
}

export interface TableContent {
  columns: { name: string; type: ColumnType }[];
  rows: ImportedValue[][];
  /** Where each row begins in the file. JSON has none. */
  lines?: number[];
  skipped: SkippedRow[];
  /** The positions of the columns that the user wants as typed. */
  asText: Set<number>;
  /** What was found out about the file, and each change made to its data, as short phrases. */
  detected: string[];
}

export interface ImportedTable extends Omit<TableContent, 'lines' | 'asText'> {
  /** The file's name without its extension, in a form that needs no quotes. */
  name: string;
}

export const IMPORT_LIMITS = {
  bytes: 128 * 1024 * 1024,
  rows: 5_000_000,
  /** SQLite's own limit. */
  columns: 2000,
  cells: 50_000_000,
  nesting: 200,
} as const;

/** A fault in the file's content. The reader adds the file's name. */
export class DataFault extends Error {
  constructor(
    message: string,
    readonly hint: string,
    readonly line?: number,
    readonly code: 'INVALID_DATA' | 'TOO_LARGE' = 'INVALID_DATA',
  ) {
    super(message);
  }

  about(name: string, file?: string): ToolcribError {
    const { line, hint } = this;
    const message = `${name}${line ? `, line ${line}` : ''}: ${this.message}`;
    return new ToolcribError(this.code, message, {
      hint,
      ...(file && line && { location: { file, line, column: 1 } }),
    });
  }
}

export function tooLarge(limit: string): DataFault {
  const hint = 'Split the file, or load it into a database with sqlite3 and open that.';
  return new DataFault(`an import takes at most ${limit}.`, hint, undefined, 'TOO_LARGE');
}

export function checkSize(rows: number, columns: number): void {
  if (columns > IMPORT_LIMITS.columns)
    throw tooLarge(`${IMPORT_LIMITS.columns.toLocaleString('en')} columns`);
  if (rows > IMPORT_LIMITS.rows) throw tooLarge(`${IMPORT_LIMITS.rows.toLocaleString('en')} rows`);
  if (rows * columns > IMPORT_LIMITS.cells)
    throw tooLarge(`${IMPORT_LIMITS.cells.toLocaleString('en')} cells`);
}

/** A value of the user's, short enough for a message. */
export const quoted = (text: string): string =>
  JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text);

export function lineAt(text: string, offset: number): number {
  const ends = /\r\r\n|\r\n?|\n/g;
  let line = 1;
  while ((ends.exec(text)?.index ?? offset) < offset) line++;
  return line;
}
