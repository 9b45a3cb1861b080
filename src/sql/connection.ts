import type { SourceLocation, ToolcribError } from '../base/errors';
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

export interface TableImport extends ImportChoices {
  /** Absolute, or relative to the workspace. */
  path: string;
  /** By default, named after the file. */
  table?: string;
}

export interface CellOptions extends Observer {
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

/** Something that the user should know of. `message` is a whole sentence in English. */
export type Notice = { message: string } & (
  | /** Temp tables, pragmas, an open transaction and all results are gone; what was committed is there. */
    { kind: 'restarted' }
  | /** Another program changed the file, and it was read again. */ {
      kind: 'reloaded';
    } /** A UDF that these indexes use has changed: offer to run `sql`. */
  | { kind: 'reindex'; udf: string; indexes: string[]; sql: string }
  | { kind: 'imported'; imported: Imported }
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
}

/** Rows of a result, by their `positions`; or rows of a table, by the `rowId` that an action would get. */
export type RowSelection = { result: number; positions: number[] } | { table: string; rowIds: string[] };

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
  /** The name of the action that `undo` would take back. Any other change of the data ends the offer. */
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

  /** Takes back the last action, and refreshes its result in the same way. */
  undo(): Promise<Outcome<undefined>>;

  /** Makes a table from a CSV, TSV, JSON or JSON Lines file. */
  import(file: string, options?: ImportOptions): Promise<Outcome<Imported>>;

  onNotice(listener: (notice: Notice) => void): { dispose(): void };

  /** Ends the guest. An open transaction is rolled back. */
  close(): Promise<void>;
}
