import type { ErrorInfo, SourceLocation, ToolcribError } from '../base/errors';
import type { Resolved } from '../catalog/catalog';
import type { CallOptions } from '../run/call';
import type { Observer, Outcome } from '../model/outcome';
import type {
  Page,
  PageRequest,
  StatementRange,
  SqlValue,
  StatementResult,
  TableInfo,
  View,
} from '../model/sql';
import type { RunOptions } from '../model/run-options';
import type { ImportChoices } from '../import/choices';
import type { TableImport } from './query-types';

export type RowsListener = (page: { result: number; columns: string[]; rows: SqlValue[][] }) => Promise<void>;

export interface CellOptions extends Observer {
  /**
   * Gets rows while the cell runs, once a statement has more than a page of them, after those of earlier statements.
   * They are not kept: `pages` gives only the rest of the last result that it has heard of, and those after it.
   */
  onRows?: RowsListener;
  /** None by default. */
  timeoutMs?: number;
  /** Each fills a temp table before the cell runs, and again once it or its file has changed. */
  imports?: TableImport[];
  /** Lets the cell run though an import has failed, unless it throws. */
  onImportError?(error: ToolcribError, failed: TableImport & { table: string }): void;
}

/**
 * `results` has one entry for each statement that finished, also where a later one failed. `failed` marks the
 * statement at fault, and is absent where the whole cell was undone. `error.location` is a place in a UDF.
 */
export type CellOutcome = Outcome<undefined> & {
  results: StatementResult[];
  failed?: StatementRange;
  /** A transaction is open, so its changes are not saved yet. */
  inTransaction: boolean;
};

/**
 * Something that the user should know of. `message` is a whole sentence in English.
 * - `restarted`: temp tables, pragmas, an open transaction and all results are gone; what was committed is there.
 * - `reloaded`: another program changed the file, and it was read again.
 * - `reindex`: a UDF that these indexes use has changed, so offer to run `sql`.
 */
export type Notice = { message: string } & (
  | { kind: 'restarted' }
  | { kind: 'reloaded' }
  | { kind: 'reindex'; udf: string; indexes: string[]; sql: string }
  | { kind: 'imported'; imported: Imported }
  | { kind: 'event-failed'; error: ErrorInfo }
);

export interface Imported {
  table: string;
  rowCount: number;
  /** What was detected about the file: its encoding, separator and so on. */
  detected: string[];
}

export interface ImportOptions extends Observer, ImportChoices {
  table?: string;
  /** Without it, a table of that name is an error with the `scriptCode` TABLE_EXISTS. */
  replace?: boolean;
  temporary?: boolean;
  /** For each batch of rows, which validators may hold up. */
  timeoutMs?: number;
}

/** Rows of a result, by their `positions`; or rows of a table, by the `rowId` that an action would get, or by a condition in SQL. */
export type RowSelection =
  | { result: number; positions: number[] }
  | { table: string; rowIds: string[] }
  | { table: string; where: string };

/** A change to the table behind a result. Text is taken as typed, and parsed by the column's field type if it has one. */
export type RowEdit = { result: number } & (
  | { op: 'update'; position: number; column: number; text: string | null }
  | { op: 'delete'; positions: number[] }
  | { op: 'insert'; texts: Record<string, string> }
);

export interface EditableColumns {
  /** For each column of the result, the table's column that it shows. Null for one that is computed. */
  sources: (string | null)[];
  /** Those of the table that can be written. */
  columns: { name: string; type: string }[];
}

/** What one validator makes of the rows that its table has. */
export interface Audit {
  validator: string;
  table: string;
  rowCount: number;
  refusedCount: number;
  /** The first 10,000. */
  refused: { rowId: string; message: string }[];
}

export type Limited = Observer & { timeoutMs?: number };

export interface ActionOptions extends RunOptions {
  /** `default` if absent. */
  viewId?: string;
  /** Gets the text of `eidos.currentSpace.notify`, which is otherwise logged. */
  onNotify?: (message: string) => void;
}

export interface FunctionInfo {
  name: string;
  description: string;
  /** As in `a`, `b?` and `...rest`. */
  parameters: string[];
  location: SourceLocation;
}

/**
 * One database, open for one notebook or view. It starts its guest at the first call and serves calls in order.
 * Methods that give an Outcome never reject; the others throw a ToolcribError.
 */
export interface Connection {
  /** Absolute. Undefined for a database in memory. */
  readonly file: string | undefined;
  /** The name of the action or edit that `undo` would take back. Any other change of the data ends the offer. */
  readonly undoable: string | undefined;

  /** Runs a cell, and saves what it commits. Aborting `signal` undoes the cell. */
  run(text: string, options?: CellOptions): Promise<CellOutcome>;

  /** Throws NOT_FOUND where the result was released or lost in a restart: the cell must run again. */
  page(result: number, request: PageRequest): Promise<Page>;

  /** All rows of a view, in pages, as `exportRows` takes them. */
  pages(result: number, view?: View, signal?: AbortSignal): AsyncIterable<SqlValue[][]>;

  /** Frees results that are no longer shown. */
  release(results: number[]): void;

  /** Tables and views, by name. It runs no UDF and installs nothing. */
  schema(signal?: AbortSignal): Promise<TableInfo[]>;

  /**
   * Runs an action on each row, in one transaction. The value lists what it returned for each. Afterwards `page`
   * gives the selection's result as its query gives it now, so fetch the pages again; `total` may have changed.
   */
  runAction(target: string, rows: RowSelection, options?: ActionOptions): Promise<Outcome<unknown[]>>;

  editableColumns(result: number): Promise<EditableColumns>;

  /** Makes the change under the checks of an action, and refreshes the result as that does. `name` is for `undoable`. */
  edit(edit: RowEdit, options?: Limited & { name?: string }): Promise<Outcome<undefined>>;

  /** Finds the rows that their validators would refuse. */
  audit(options?: Limited): Promise<Outcome<Audit[]>>;

  /** Calls an event handler with this input, and takes back what it writes to a file. */
  tryHandler(handler: Resolved, input: unknown, options?: CallOptions): Promise<Outcome>;

  /** Takes back the last action or edit, and refreshes its result in the same way. */
  undo(): Promise<Outcome<undefined>>;

  /** Makes a table from a CSV, TSV, JSON or JSON Lines file. */
  import(file: string, options?: ImportOptions): Promise<Outcome<Imported>>;

  onNotice(listener: (notice: Notice) => void): { dispose(): void };

  /** Ends the guest. An open transaction is rolled back. */
  close(): Promise<void>;
}
