// The library's types name these, so they stand apart from the connection and all that it imports.
import type { ImportChoices } from '../import/choices';
import type { Observer } from '../model/outcome';
import type { SqlValue } from '../model/sql';

export interface TableImport extends ImportChoices {
  /** Absolute, or relative to the workspace. */
  path: string;
  /** By default, named after the file. */
  table?: string;
}

export interface QueryOptions extends Observer {
  /** A file, absolute or relative to the workspace. Without it, the database is in memory. */
  db?: string;
  /** Each fills a temp table first. */
  imports?: (string | TableImport)[];
  /** For each cell. */
  timeoutMs?: number;
}

/** What one statement gave. */
export interface QueryResult {
  columns: string[];
  rows: SqlValue[][];
  changes: number;
}
