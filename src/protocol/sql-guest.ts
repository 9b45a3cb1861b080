import { MIB } from '../base/limits';
import type { LoadRequest, ModuleHostApi, ScriptFailure } from './script-guest';
import type { Page, PageRequest, StatementRange, StatementResult, TableInfo } from '../model/sql';
import type { WireValue } from './sql-values';

export const LARGEST_DATABASE_BYTES = 1024 * MIB;

/** A database file, and the files beside it that decide what it holds. */
export type FileSuffix = '' | '-wal' | '-journal';

export interface Arity {
  least: number;
  /** Absent where it takes any number. */
  most?: number;
}

/** What SQLite must know of a UDF before its code is loaded. */
export interface Declaration {
  name: string;
  deterministic: boolean;
  /** Another number means other code. */
  version: number;
}

export interface UdfSource extends LoadRequest {
  arity: Arity;
  variables: Record<string, string>;
}

export interface SqlFailure extends ScriptFailure {
  /** The UDF at fault. */
  udf?: string;
}

/** Rows, one after another. */
export interface WireRows {
  width: number;
  values: WireValue[];
}

/** A table, and the columns that tell its rows apart. */
export interface TableKey {
  schema: string;
  table: string;
  columns: string[];
}

export interface SqlGuestApi {
  /** Takes one file for the next `load`. */
  addFile(request: { suffix: FileSuffix; bytes: Uint8Array }): void;
  /** Makes the added files the main database. Temp tables stay; an open transaction is rolled back. */
  load(request: object): void;
  /** Gives the indexes that use a function whose version has changed. */
  declare(request: { udfs: Declaration[] }): { udf: string; indexes: string[] }[];
  /** With `traceRows`, a query on one table remembers which rows it gave. */
  run(request: { text: string; traceRows: boolean; firstId: number }): {
    results: StatementResult[];
    failure?: SqlFailure;
    failed?: StatementRange;
  };
  /** Runs one of the host's own statements, once for each list of parameters. */
  execute(request: { sql: string; bindings: WireValue[][] }): {
    columns?: string[];
    rows?: WireRows;
    changes?: number;
    failure?: SqlFailure;
  };
  /** `bytes` is the whole main database, if asked for and something was committed since the last call. */
  takeCommitted(request: { withBytes: boolean }): {
    bytes?: Uint8Array;
    inTransaction: boolean;
    canUndo: boolean;
  };
  /** Rolls back. `changed` says that something was committed all the same. */
  abandon(request: object): { changed: boolean };
  page(request: PageRequest & { result: number }): Omit<Page, 'rows'> & { rows: WireRows };
  /** Fails where a row is no longer as the result has it. Finding out may run its query again. */
  keys(request: { result: number; positions: number[] }): TableKey & { rows: WireRows };
  /** Runs a result's query again. */
  refresh(request: { result: number }): void;
  release(request: { results: number[] }): void;
  schema(request: object): TableInfo[];
  /** Copies the main and temp databases, begins a transaction, and after `commitUndoable` lets `undo` go back. */
  beginUndoable(request: object): void;
  commitUndoable(request: object): void;
  undo(request: object): void;
}

export interface SqlHostApi {
  /** Asked when a statement first calls the function. */
  udf(request: { name: string }): UdfSource;
  /** Looks through the workspace again, as a statement has called a function that is not known. */
  declarations(request: object): { udfs: Declaration[] };
  module(request: { udf: string; from: string; specifier: string }): ReturnType<ModuleHostApi['module']>;
}

export function arityFault(name: string, { least, most }: Arity, given: number): string | undefined {
  if (given >= least && given <= (most ?? Infinity)) return undefined;
  const range = most === undefined ? `at least ${least}` : least === most ? least : `${least} to ${most}`;
  return `${name}() takes ${range} argument${(most ?? least) === 1 ? '' : 's'}, not ${given}.`;
}
