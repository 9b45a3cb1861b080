import { fieldsOf, listOf } from '../base/json';
import { cancelled, ToolcribError } from '../base/errors';
import { quoteName, type SqlValue } from '../model/sql';
import { LARGEST_DATABASE_BYTES, PIECE_BYTES } from '../protocol/sql-guest';
import { toWire } from '../protocol/sql-values';
import type { SqlEngine } from './sql-engine';
import { Activity } from '../sandbox/activity';
import type { Notice } from './connection';
import { SqlGuest } from './sql-guest';
import { isDatabase } from './files/faults';
import type { DatabaseStore, Opened } from './files/database-store';
import { countOf, readRows, readStatementError, textOf } from './replies';
import { SqlScripts } from './scripts';
import { ToolCalls } from './tool-calls';

export interface Executed {
  columns: string[];
  rows: SqlValue[][];
  changes: number;
}

/** Less than the five seconds for which most SQLite drivers wait. */
const RESERVATION_MS = 3000;
const RESTARTED =
  'SQL was restarted. Temp tables, pragmas and any open transaction are gone; all that was committed is still there.';

/** Keeps a guest's copy of a database in sync with its store. Its methods must be called one at a time. */
export class Database {
  readonly scripts: SqlScripts;
  readonly tools: ToolCalls;
  inTransaction = false;
  canUndo = false;
  /** Whether event handlers may have changes to hear of. */
  mayHaveChanges = false;
  private readonly file: string | undefined;
  private running: SqlGuest | undefined;
  private hasUnsavedChange = false;
  /** The version that the guest has, or fetches its pieces from. */
  private opened: Opened = { size: 0 };
  /** The file has changed before the guest had all that it needed of it, so the guest's answer is void. */
  private hasLostPieces = false;
  /** The piece after the one last asked for. It is already being read where the guest seems to be scanning. */
  private next: { index: number; bytes?: Promise<Uint8Array> } | undefined;
  private saving: Promise<unknown> | undefined;
  private closed = false;

  constructor(
    private readonly engine: SqlEngine,
    readonly store: DatabaseStore,
    { file, isolated }: { file: string | undefined; isolated: boolean },
    private readonly notify: (notice: Notice) => void,
  ) {
    this.scripts = new SqlScripts(engine, file, isolated);
    this.file = file;
    this.tools = new ToolCalls(engine, file);
  }

  get isRunning(): boolean {
    return this.running?.alive === true;
  }

  /** Throws where `open` has not been called since the guest was lost. */
  get guest(): SqlGuest {
    if (this.running) return this.running;
    throw new ToolcribError('NOT_FOUND', 'These rows are no longer kept.', { hint: 'Run the cell again.' });
  }

  /**
   * Starts a guest if there is none, and brings its data and scripts up to date. `mayBeOnDemand` is for work that only
   * reads, and does so through `read`.
   */
  async open(activity?: Activity, mayBeOnDemand = false): Promise<void> {
    this.noticeLoss();
    this.tools.settle(false);
    await this.scripts.update(activity);
    if (!this.running || this.hasUnsavedChange) await this.load(mayBeOnDemand);
    else if (!this.inTransaction && !(await this.store.isCurrent())) {
      await this.load(mayBeOnDemand);
      const message = `${this.file} was changed by another program, and read again.`;
      this.notify({ kind: 'reloaded', message });
    } else if (this.opened.isOnDemand && (!mayBeOnDemand || this.hasLostPieces)) await this.load(false);
    const changed = await this.guest.call('declare', this.scripts.declarations, activity && { activity });
    for (const { udf, indexes } of listOf(changed).map(fieldsOf)) {
      this.offerReindex(textOf(udf), listOf(indexes).map(textOf));
    }
  }

  /** Asks the guest. If a file that was opened on demand changes meanwhile, it is loaded whole and asked again. */
  async read<T>(ask: () => Promise<T>, activity?: Activity): Promise<T> {
    try {
      const answer = await ask();
      if (!this.hasLostPieces) return answer;
    } catch (error) {
      if (!this.hasLostPieces || !this.isRunning) throw error;
    }
    await this.open(activity);
    return ask();
  }

  /** One of Toolcrib's own statements, once for each list of parameters. Its error's `binding` tells with which. */
  async execute(
    sql: string,
    bindings: SqlValue[][] | Uint8Array = [[]],
    activity = new Activity({}),
    timeoutMs?: number,
  ): Promise<Executed> {
    const request =
      bindings instanceof Uint8Array
        ? { sql, bytes: bindings }
        : { sql, bindings: bindings.map((parameters) => parameters.map(toWire)) };
    const { columns, rows, changes, failure } = fieldsOf(
      await this.guest.call('execute', request, { activity, timeoutMs }),
    );
    if (failure) {
      const error = await readStatementError(failure, this, activity);
      throw Object.assign(error, { binding: countOf(fieldsOf(failure).binding) });
    }
    return { columns: listOf(columns).map(textOf), rows: readRows(rows), changes: countOf(changes) };
  }

  /** Keeps other programs from writing for a while, for work that cannot be run again. */
  async reserve(): Promise<void> {
    // To check the stamps of a file that was opened on demand would drop the lock.
    if (this.opened.isOnDemand) await this.open();
    await this.store.reserve?.(RESERVATION_MS);
  }

  /** For the guest. */
  piece(index: number): Promise<Uint8Array> {
    if (index * PIECE_BYTES >= this.opened.size)
      throw new ToolcribError('CRASHED', 'The database has no such piece.');
    const expected = this.next?.index === index ? this.next : undefined;
    const before = this.next?.bytes?.catch(() => undefined) ?? Promise.resolve();
    const bytes = expected?.bytes ?? before.then(() => this.store.piece(index));
    this.next = { index: index + 1 };
    if (expected && this.opened.isOnDemand && (index + 1) * PIECE_BYTES < this.opened.size) {
      this.next.bytes = bytes.then(() => this.store.piece(index + 1));
      this.next.bytes.catch(() => undefined);
    }
    return bytes.catch(this.losePieces);
  }

  /** For the guest. */
  async keepVersion(): Promise<void> {
    if (this.opened.isOnDemand) await this.store.keepVersion?.().catch(this.losePieces);
  }

  /** Saves what has been committed. If that fails, it is undone. It cannot be cancelled. */
  async save(): Promise<void> {
    try {
      const { size, inTransaction, canUndo, mayHaveChanges } = fieldsOf(
        await this.guest.call('takeCommitted', { toSave: !!this.store.write }),
      );
      if (size !== undefined) await (this.saving = this.store.write?.(this.committedPieces(countOf(size))));
      [this.inTransaction, this.canUndo] = [inTransaction === true, canUndo === true];
      this.mayHaveChanges = mayHaveChanges === true;
      this.tools.settle(true);
    } catch (error) {
      [this.hasUnsavedChange, this.inTransaction, this.canUndo] = [true, false, false];
      this.mayHaveChanges = false;
      throw error;
    }
  }

  /** Undoes all since the last `save`. */
  async abandon(): Promise<void> {
    this.inTransaction = this.canUndo = false;
    const reply = this.isRunning ? await this.guest.call('abandon', {}).catch(() => undefined) : undefined;
    this.hasUnsavedChange ||= fieldsOf(reply).changed !== false;
  }

  /** Tells the listeners, once, if the guest has ended. */
  noticeLoss(): void {
    if (!this.running || this.running.alive) return;
    this.running = undefined;
    this.inTransaction = this.canUndo = this.mayHaveChanges = false;
    if (!this.closed) this.notify({ kind: 'restarted', message: RESTARTED });
  }

  async close(): Promise<void> {
    this.closed = true;
    // A save that has begun needs the guest until it is finished.
    await this.saving?.catch(() => undefined);
    await this.running?.dispose();
  }

  private readonly losePieces = (error: unknown): never => {
    this.hasLostPieces = !!this.opened.isOnDemand;
    throw error;
  };

  private async *committedPieces(size: number): AsyncIterable<Uint8Array> {
    let index = 0;
    do {
      const { bytes } = fieldsOf(await this.guest.call('committedPiece', { index }));
      const isWhole =
        bytes instanceof Uint8Array && bytes.length === Math.min(PIECE_BYTES, size - index * PIECE_BYTES);
      if (!isWhole || size > LARGEST_DATABASE_BYTES || (index === 0 && !isDatabase(bytes)))
        throw new ToolcribError('CRASHED', 'What the process gave to save is no database.');
      yield bytes;
    } while (++index * PIECE_BYTES < size);
  }

  private async load(mayBeOnDemand: boolean): Promise<void> {
    this.hasUnsavedChange = true;
    this.hasLostPieces = false;
    // It would take its piece from the next version.
    await this.next?.bytes?.catch(() => undefined);
    this.next = undefined;
    const isNew = !this.running;
    // The guest starts while the file is opened.
    const opening = this.store.open(mayBeOnDemand);
    const [started, opened] = await Promise.allSettled([
      this.running ?? SqlGuest.start(this.engine, this, this.store.size()),
      opening,
    ]);
    if (started.status === 'rejected') throw started.reason;
    const guest = (this.running = started.value);
    if (opened.status === 'rejected') {
      if (isNew) await this.dropGuest();
      throw opened.reason;
    }
    const { size, isOnDemand, beside = [] } = opened.value;
    this.opened = { size, isOnDemand };
    try {
      if (this.closed) throw cancelled();
      for (const [suffix, bytes] of beside) await guest.call('addFile', { suffix, bytes });
      await guest.call('load', { size, isOnDemand });
    } catch (thrown) {
      if (this.hasLostPieces && guest.alive) return this.load(false);
      if (isNew) await this.dropGuest();
      const { code, message, details } = ToolcribError.from(thrown);
      if (code !== 'INVALID_DATA' && code !== 'SQL_ERROR') throw thrown;
      const hint = code === 'INVALID_DATA' ? details.hint : undefined;
      throw new ToolcribError('INVALID_DATA', `Cannot open ${this.file}. ${message}`, { hint });
    }
    this.hasUnsavedChange = this.inTransaction = this.canUndo = false;
  }

  /** For one that never held anything, so there is no restart to tell of. */
  private async dropGuest(): Promise<void> {
    const guest = this.running;
    this.running = undefined;
    await guest?.dispose();
  }

  private offerReindex(udf: string, indexes: string[]): void {
    if (indexes.length === 0) return;
    this.notify({
      kind: 'reindex',
      udf,
      indexes,
      sql: indexes.map((index) => `reindex ${quoteName(index)};`).join('\n'),
      message: `${udf}() has changed, so ${indexes.join(', ')} may be out of date. Run \`reindex\`.`,
    });
  }
}
