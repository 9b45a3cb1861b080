import type { Database } from 'sql.js';
import { ToolcribError, tryOr } from '../../../base/errors';
import type { SqlValue } from '../../../model/sql';
import { mount } from './mount';
import { PagedFile } from './paged-file';
import { SQLITE, type Pointer, type Sqlite } from './sqlite';
import type { ValueConverter } from './value-conversion';

export interface Rows {
  columns: string[];
  /** Row after row. */
  values: SqlValue[];
  /** SQLite's count for the last statement that changed rows, summed over the lists of parameters. */
  changes: number;
  /** How each column was declared, where that was asked for. */
  types?: string[];
}

/** The parameters of one run of a statement, or a function that binds them. */
export type Binding = SqlValue[] | ((statement: Pointer) => void);

/** Takes rows while the statement still runs. */
export interface RowSink {
  isFull(values: SqlValue[]): boolean;
  /** Empties `values`. */
  send(columns: string[], values: SqlValue[]): void;
}

export type SqliteWasm = Sqlite & { values: ValueConverter };

const DAMAGE_HINT = 'Restore it from a backup, or save what is left with the .recover command of sqlite3.';

export function damaged(cause: string): ToolcribError {
  return new ToolcribError('INVALID_DATA', `The database is damaged: ${cause}`, { hint: DAMAGE_HINT });
}

/** One SQLite connection to a file of the in-memory file system. */
export class Handle {
  readonly pointer: Pointer;
  private database!: Database;

  /** `content` makes the file, and is written to from then on. */
  constructor(
    private readonly wasm: SqliteWasm,
    readonly name: string,
    content?: Uint8Array | PagedFile,
  ) {
    // sql.js would choose a random name, and then no journal or second connection could find the file.
    class Named extends wasm.c.Database {}
    Object.defineProperty(Named.prototype, 'filename', { get: () => name, set: () => undefined });
    const open = (bytes?: Uint8Array) => void (this.database = new Named(bytes));
    if (content instanceof PagedFile) mount(content, name, open);
    else open(content);
    this.pointer = (this.database as unknown as { db: Pointer }).db;
  }

  /** Runs one statement, once for each list of parameters. */
  query(sql: string, bindings: Iterable<Binding> = [[]], sink?: RowSink): Rows {
    const { c } = this.wasm;
    const { column, bind } = this.wasm.values;
    const step = c._sqlite3_step;
    const statement = this.prepare(sql);
    try {
      const values: SqlValue[] = [];
      let changes = 0;
      for (const parameters of bindings) {
        c._sqlite3_reset(statement);
        c._sqlite3_clear_bindings(statement);
        if (typeof parameters === 'function') parameters(statement);
        else parameters.forEach((value, at) => bind(statement, at + 1, value));
        let status = step(statement);
        // Only now: the first step prepares the statement again where the schema has changed.
        const width = c._sqlite3_column_count(statement);
        for (; status === SQLITE.row; status = step(statement)) {
          for (let at = 0; at < width; at++) values.push(column(statement, at));
          if (sink?.isFull(values)) sink.send(this.columnsOf(statement), values);
        }
        if (status !== SQLITE.done) throw this.lastError();
        changes += c._sqlite3_changes(this.pointer);
      }
      return { columns: this.columnsOf(statement), values, changes };
    } finally {
      c._sqlite3_finalize(statement);
    }
  }

  value(sql: string): SqlValue | undefined {
    return this.query(sql).values[0];
  }

  records<Row>(sql: string, ...parameters: SqlValue[]): Row[] {
    const { columns, values } = this.query(sql, [parameters]);
    return Array.from(
      { length: values.length / columns.length },
      (_, row) =>
        Object.fromEntries(columns.map((name, at) => [name, values[row * columns.length + at]])) as Row,
    );
  }

  /** Whether SQLite accepts the statement. It is not run. */
  accepts(sql: string): boolean {
    try {
      this.wasm.c._sqlite3_finalize(this.prepare(sql));
      return true;
    } catch {
      return false;
    }
  }

  /** This build has no sqlite3_get_autocommit. An empty transaction touches nothing. */
  get inTransaction(): boolean {
    try {
      this.query('begin');
    } catch {
      return true;
    }
    this.query('commit');
    return false;
  }

  rollBack(): void {
    if (this.inTransaction) this.query('rollback');
  }

  /** Replaces all of `schema` with that of `source`. */
  copyFrom(source: Handle, sourceSchema = 'main', schema = 'main'): void {
    const { c } = this.wasm;
    const names = [schema, sourceSchema].map((name) => c.stringToNewUTF8(name));
    const backup = c._sqlite3_backup_init(this.pointer, names[0]!, source.pointer, names[1]!);
    for (const name of names) c._free(name);
    if (backup === 0) throw this.lastError();
    const status = c._sqlite3_backup_step(backup, -1);
    c._sqlite3_backup_finish(backup);
    if (status !== SQLITE.done) throw this.lastError();
  }

  /** Also removes the file. */
  close(): void {
    // SQLite removes a journal itself once it has read it.
    tryOr(() => this.database.close(), undefined);
  }

  private columnsOf(statement: Pointer): string[] {
    const { c, heap } = this.wasm;
    return Array.from({ length: c._sqlite3_column_count(statement) }, (_, at) =>
      heap.terminatedText(c._sqlite3_column_name(statement, at)),
    );
  }

  private prepare(sql: string): Pointer {
    const { c, heap } = this.wasm;
    // The first four bytes receive the statement.
    const length = heap.putText(`    ${sql}`);
    const status = c._sqlite3_prepare_v2(this.pointer, heap.scratch + 4, length - 4, heap.scratch, 0);
    if (status !== SQLITE.ok) throw this.lastError();
    return heap.pointerAt(heap.scratch);
  }

  private lastError(): ToolcribError {
    const { c, heap } = this.wasm;
    const message = heap.terminatedText(c._sqlite3_errmsg(this.pointer));
    const code = c._sqlite3_extended_errcode(this.pointer) & 0xff;
    if (code === SQLITE.corrupt || code === SQLITE.notADatabase) return damaged(`${message}.`);
    if (code === SQLITE.tooBig)
      return new ToolcribError('TOO_LARGE', message, { hint: 'Work with smaller values.' });
    if (code === SQLITE.noMemory) return new ToolcribError('OUT_OF_MEMORY', 'SQLite ran out of memory.');
    return new ToolcribError('SQL_ERROR', message);
  }
}
