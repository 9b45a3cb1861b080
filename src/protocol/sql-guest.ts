import { MIB } from '../base/limits';
import type { LoadRequest, ModuleHostApi, ScriptFailure } from './script-guest';
import type { Operation, Page, PageRequest, StatementRange, StatementResult, TableInfo } from '../model/sql';
import type { WireValue } from './sql-values';

export const LARGEST_DATABASE_BYTES = 1024 * MIB;
/** A database goes between processes in pieces of this size, so that none but the guest has to hold all of it. */
export const PIECE_BYTES = MIB;

/** Begins the names of what a connection keeps in its temp schema for validators and event handlers. */
export const HOOK_PREFIX = 'toolcrib_hook_';
export const CHANGE_LOG = `${HOOK_PREFIX}changes`;
/** The `scriptCode` of a validator's refusal. */
export const REFUSED = 'ROW_REFUSED';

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
  aggregate: boolean;
  /** Another number means other code. */
  version: number;
}

/** A validator or an event handler. A script's `key` is what the host knows it by; a UDF's is its name. */
export interface TableHook {
  key: string;
  version: number;
  validates: boolean;
  /** Absent for a broken script that may be meant for any table. */
  table?: string;
  on: readonly Operation[];
}

export interface FieldDeclaration {
  key: string;
  version: number;
  name: string;
}

export interface Declarations {
  udfs: Declaration[];
  hooks: TableHook[];
  fields: FieldDeclaration[];
}

/** A committed change to a row. */
export interface WireChange {
  table: string;
  op: Operation;
  /** The keys of the event handlers that it is for. */
  handlers: string[];
  columns: string[];
  /** The new row, then the old one, as far as there are such. */
  values: WireValue[];
}

export type WirePage = Omit<Page, 'rows' | 'formatError'> & { rows: WireRows; failure?: SqlFailure };

export interface UdfSource extends LoadRequest {
  arity: Arity;
  variables: Record<string, string>;
}

export interface SqlFailure extends ScriptFailure {
  /** The key of the script at fault. */
  script?: string;
  /** Of a row that a validator refused. */
  table?: string;
  /** The last call of `tool()` failed, and the host knows why. */
  isTool?: boolean;
  /** Which list of parameters it happened with. */
  binding?: number;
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

export interface RunRequest {
  text: string;
  traceRows: boolean;
  streams: boolean;
  firstId: number;
}

export interface SqlGuestApi {
  /** Takes a `-wal` or `-journal` for the next `load`. */
  addFile(request: { suffix: FileSuffix; bytes: Uint8Array }): void;
  /** Makes the host's pieces the main database. Temp tables stay; an open transaction is rolled back. */
  load(request: { size: number; isOnDemand?: boolean }): void;
  /** Gives the indexes that use a function whose version has changed. */
  declare(request: Declarations): { udf: string; indexes: string[] }[];
  /** With `traceRows`, a query on one table remembers which rows it gave. With `streams`, see the host's `rows`. */
  run(request: RunRequest): {
    results: StatementResult[];
    failure?: SqlFailure;
    failed?: StatementRange;
  };
  /** Runs one of the host's own statements, once for each list of parameters. `bytes` has them as packed rows. */
  execute(request: { sql: string; bindings?: WireValue[][]; bytes?: Uint8Array }): {
    columns?: string[];
    rows?: WireRows;
    changes?: number;
    failure?: SqlFailure;
  };
  /** `size` is that of the main database, if it is to be saved and something was committed since the last call. */
  takeCommitted(request: { toSave: boolean }): {
    size?: number;
    inTransaction: boolean;
    canUndo: boolean;
    mayHaveChanges: boolean;
  };
  /** A piece of that database. */
  committedPiece(request: { index: number }): { bytes: Uint8Array };
  /** Rolls back. `changed` says that something was committed all the same. */
  abandon(request: object): { changed: boolean };
  /** Sets aside the committed changes that event handlers follow, and counts them. */
  takeChanges(request: object): number;
  /** A page of the changes that were set aside. */
  changes(request: { offset: number }): WireChange[];
  /** Drops the changes that were set aside. */
  finishChanges(request: object): void;
  /** Shows each row of a table to a validator, and lists up to `limit` that it refuses. */
  audit(request: { key: string; table: string; idColumns: string[]; limit: number }): {
    rowCount?: number;
    refusedCount?: number;
    refused?: { id: WireValue[]; message: string }[];
    failure?: SqlFailure;
  };
  /** What a column of this declared type stores for the text. No value where that is no field type. */
  parse(request: { type: string; text: string }): { value?: WireValue; failure?: SqlFailure };
  page(request: PageRequest & { result: number }): WirePage;
  /** Fails where a row is no longer as the result has it. Finding out may run its query again. */
  keys(request: {
    result: number;
    positions: number[];
  }): TableKey & { sources: (string | null)[]; rows: WireRows };
  /** Runs a result's query again. */
  refresh(request: { result: number }): void;
  release(request: { results: number[] }): void;
  schema(request: object): TableInfo[];
  /** Copies the main and temp databases, begins a transaction, and after `endUndoable` lets `undo` go back. */
  beginUndoable(request: object): void;
  commitUndoable(request: object): void;
  /** What was written since the commit, by event handlers, is undone with it. */
  endUndoable(request: object): void;
  undo(request: object): void;
}

export interface SqlHostApi {
  /** Of the database that `load` named. */
  piece(request: { index: number }): { bytes: Uint8Array };
  /** From now on the host can give those pieces even if the file changes. */
  keepVersion(request: object): void;
  /** Rows that the guest will not keep, since a statement has given more than a page. Earlier results come first. */
  rows(request: { result: number; columns: string[]; rows: WireRows }): void;
  /** Asked when a script is first needed. */
  source(request: { key: string }): UdfSource;
  /** The scripts that the current statement has begun to run. */
  running(request: { keys: string[] }): void;
  /** The calls that follow are those of a new attempt at this statement, which the cell has finished `repeat` times. */
  toolStatement(request: { sql: string; repeat: number }): void;
  tool(request: { name: string; params: string | null }): WireValue;
  toolStatementDone(request: object): void;
  /** Looks through the workspace again, as a statement has called a function that is not known. */
  declarations(request: object): { udfs: Declaration[] };
  module(request: { key: string; from: string; specifier: string }): ReturnType<ModuleHostApi['module']>;
}

export function arityFault(name: string, { least, most }: Arity, given: number): string | undefined {
  if (given >= least && given <= (most ?? Infinity)) return undefined;
  const range = most === undefined ? `at least ${least}` : least === most ? least : `${least} to ${most}`;
  return `${name}() takes ${range} argument${(most ?? least) === 1 ? '' : 's'}, not ${given}.`;
}
