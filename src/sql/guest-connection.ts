import path from 'node:path';
import { fieldsOf, isRecord, listOf } from '../base/json';
import { ToolcribError, type ErrorInfo } from '../base/errors';
import { LIMITS } from '../base/limits';
import type { Resolved } from '../catalog/catalog';
import type { CallOptions } from '../run/call';
import { elapsedSince, failure, type Outcome, type SandboxLevel } from '../model/outcome';
import type { Page, PageRequest, SqlValue, TableInfo, View } from '../model/sql';
import { calledNames, onlyReads } from '../model/sql-lexer';
import { callsTool } from '../model/sql-tool-calls';
import { checkLimits } from '../access/grant-rules';
import { Semaphore } from '../base/semaphore';
import { TableReader, withTableReader } from '../import/table-reader';
import type { SqlEngine } from './sql-engine';
import { Activity } from '../sandbox/activity';
import { EidosCalls } from './actions/eidos-calls';
import { invoke, resolveAction } from './actions/invocation';
import { auditRows } from './audit';
import type {
  ActionOptions,
  Audit,
  EditableColumns,
  Limited,
  RowEdit,
  CellOptions,
  CellOutcome,
  Connection,
  Imported,
  ImportOptions,
  Notice,
  RowSelection,
} from './connection';
import { Database } from './database';
import { applyEdit, targetOf } from './edit';
import { errorLine } from './error-line';
import { Delivery, runHandler } from './events';
import type { DatabaseStore } from './files/database-store';
import { describeImport, fillTable } from './fill-table';
import { explainMissingFile } from './missing-database';
import { readPage, readResult, readRange, readStatementError, readTableInfo } from './replies';
import { repeatCheckFor } from './repeatable';
import { TempImports } from './temp-imports';

const ROWS_PER_PAGE = 20_000;
const MAX_RUNS = 10;
/** For field types to format one page, which nobody can cancel. */
const FORMAT_TIMEOUT_MS = 10_000;

/**
 * `peek` only reads, and can be done twice, so a large file need not be loaded for it. `reserve` also keeps other
 * programs from writing for a while, for work that cannot be run again.
 */
type Access = 'peek' | 'read' | 'write' | 'reserve';

function accessFor(text: string, { imports = [] }: CellOptions): Access {
  if (!onlyReads(text)) return 'write';
  // A tool must not see rows that are void, and an import may set off an event handler that writes.
  return callsTool(text) || imports.length > 0 ? 'read' : 'peek';
}

const isReading = (access: Access) => access === 'peek' || access === 'read';

/** Going on would save the rest of the transaction without its beginning. */
function lostTransaction(): ToolcribError {
  const message = 'The SQL process has ended, which rolled back the open transaction. This was not run.';
  return new ToolcribError('CRASHED', message, { hint: 'Run the transaction again from its `begin`.' });
}

export interface ConnectionSetup {
  file: string | undefined;
  store: DatabaseStore;
  /** Whether results remember their rows, for actions. */
  traceRows: boolean;
  /** No validator or event handler runs unasked. */
  isolated: boolean;
  onClose(): Promise<void>;
}

export class GuestConnection implements Connection {
  readonly file: string | undefined;
  private readonly database: Database;
  private readonly mutex = new Semaphore(1);
  private readonly listeners = new Set<(notice: Notice) => void>();
  private readonly imports: TempImports;
  private readonly closing = new AbortController();
  private lastAction: { name: string; result?: number } | undefined;
  /** An action or edit is saved, and its event handlers come next. */
  private isActing = false;
  /** As the last operation left it, and so as its caller believes. */
  private wasInTransaction = false;
  private nextResult = 1;
  private level: SandboxLevel | undefined;

  constructor(
    private readonly engine: SqlEngine,
    private readonly setup: ConnectionSetup,
  ) {
    this.file = setup.file;
    this.database = new Database(engine, setup.store, setup, (notice) => this.notify(notice));
    this.imports = new TempImports(this.database, engine.root, (imported) =>
      this.notify({ kind: 'imported', imported, message: describeImport(imported) }),
    );
  }

  get undoable(): string | undefined {
    return this.database.canUndo && this.database.isRunning ? this.lastAction?.name : undefined;
  }

  async run(text: string, options: CellOptions = {}): Promise<CellOutcome> {
    const { database } = this;
    let cell: Pick<CellOutcome, 'results' | 'failed'> = { results: [] };
    const outcome = await this.operate(options, accessFor(text, options), async (activity) => {
      await this.imports.update(options, activity.observer);
      await database.scripts.prepare(() => calledNames(text), activity);
      const { reply, results } = await this.runAndSave(text, activity, options);
      cell = { results, ...(!!reply.failure && { failed: readRange(reply.failed) }) };
      if (reply.failure)
        throw explainMissingFile(await readStatementError(reply.failure, database, activity), this.file);
      return { ok: true, value: undefined, durationMs: 0 };
    });
    return { ...outcome, ...cell, inTransaction: database.inTransaction };
  }

  page(result: number, request: PageRequest): Promise<Page> {
    return this.exclusively(undefined, async () => {
      const { database } = this;
      const activity = new Activity({});
      const isQuick =
        request.formatted && !database.scripts.fieldMayInstall && !request.sort && !request.filter;
      const limits = isQuick ? { activity, timeoutMs: FORMAT_TIMEOUT_MS } : undefined;
      const reply = await database.guest.call('page', { ...request, result }, limits);
      const { failure } = fieldsOf(reply);
      if (!failure) return readPage(reply);
      return {
        ...readPage(reply),
        formatError: (await readStatementError(failure, database, activity)).toJSON(),
      };
    });
  }

  async *pages(result: number, view: View = {}, signal?: AbortSignal): AsyncIterable<SqlValue[][]> {
    for (let offset = 0; ;) {
      signal?.throwIfAborted();
      const { rows, total } = await this.page(result, { ...view, offset, limit: ROWS_PER_PAGE });
      if (rows.length > 0) yield rows;
      offset += rows.length;
      if (rows.length === 0 || offset >= total) return;
    }
  }

  release(results: number[]): void {
    // Without a guest there is nothing to free.
    this.exclusively(undefined, () => this.database.guest.call('release', { results })).catch(
      () => undefined,
    );
  }

  schema(signal?: AbortSignal): Promise<TableInfo[]> {
    return this.exclusively(signal, async () => {
      const { database } = this;
      await database.open(undefined, true);
      return listOf(await database.read(() => database.guest.call('schema', {}))).map(readTableInfo);
    });
  }

  runAction(target: string, rows: RowSelection, options: ActionOptions = {}): Promise<Outcome<unknown[]>> {
    return this.operate(options, options.dryRun ? 'write' : 'reserve', async (activity) => {
      const resolved = await resolveAction(this.engine.catalog, target);
      const { signal } = activity.observer;
      const outcome = await invoke(this.engine.runner, this.database, resolved, rows, { ...options, signal });
      if (outcome.ok) this.acted(resolved.script.name, 'result' in rows ? rows.result : undefined);
      return outcome;
    });
  }

  editableColumns(result: number): Promise<EditableColumns> {
    return this.exclusively(undefined, async () => {
      const { sources, columns } = await targetOf(this.database, result, []);
      return { sources, columns };
    });
  }

  edit(
    edit: RowEdit,
    { name = 'the edit', ...options }: Limited & { name?: string } = {},
  ): Promise<Outcome<undefined>> {
    return this.operate(options, 'reserve', async (activity) => {
      await applyEdit(this.database, edit, { activity, timeoutMs: options.timeoutMs ?? LIMITS.timeoutMs });
      this.acted(name, edit.result);
      return { ok: true, value: undefined, durationMs: 0 };
    });
  }

  audit(options: Limited = {}): Promise<Outcome<Audit[]>> {
    return this.operate(options, 'read', async (activity) => {
      const value = await auditRows(this.database, activity, options.timeoutMs ?? LIMITS.timeoutMs);
      return { ok: true, value, durationMs: 0 };
    });
  }

  tryHandler(handler: Resolved, input: unknown, options: CallOptions = {}): Promise<Outcome> {
    return this.operate(options, 'read', async ({ observer: { signal } }) => {
      const calls = new EidosCalls(this.database, options);
      try {
        const { table } = this.engine.runner.programs.known(handler.script);
        const event = isRecord(input) ? { table, ...input } : input;
        await calls.execute('begin');
        const outcome = await runHandler(this.engine, handler, calls, event, { ...options, signal });
        if (this.file !== undefined) return outcome;
        await calls.execute('commit');
        await this.database.save();
        return outcome;
      } finally {
        await calls.close();
        await this.database.abandon();
      }
    });
  }

  undo(): Promise<Outcome<undefined>> {
    return this.operate({}, 'reserve', async (activity) => {
      await this.database.guest.call('undo', {});
      await this.database.save();
      await this.refreshActedOn(activity);
      return { ok: true, value: undefined, durationMs: 0 };
    });
  }

  async import(file: string, options: ImportOptions = {}): Promise<Outcome<Imported>> {
    const fill = (reader: TableReader) =>
      this.operate(options, options.temporary ? 'read' : 'reserve', async ({ observer: { signal } }) => {
        const value = await fillTable(this.database, reader, { ...options, signal });
        await this.database.save();
        return { ok: true, value, durationMs: 0 };
      });
    try {
      // The file is read while the database opens.
      const signal = this.signalFor(options);
      return await withTableReader(
        new TableReader(path.resolve(this.engine.root, file), { ...options, signal }),
        fill,
      );
    } catch (error) {
      return failure(error);
    }
  }

  onNotice(listener: (notice: Notice) => void): { dispose(): void } {
    this.listeners.add(listener);
    return { dispose: () => void this.listeners.delete(listener) };
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.database.close();
    // A save that has begun is finished.
    await this.mutex.run('', undefined, async () => this.setup.onClose());
  }

  private signalFor({ signal }: Limited): AbortSignal {
    return AbortSignal.any([this.closing.signal, ...(signal ? [signal] : [])]);
  }

  private exclusively<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    return this.mutex.run('', signal, async () => {
      if (this.closing.signal.aborted) {
        throw new ToolcribError('CANCELLED', 'The database is closed.', { hint: 'Open it again.' });
      }
      this.database.noticeLoss();
      try {
        return await work();
      } finally {
        this.database.noticeLoss();
      }
    });
  }

  /** Runs `work` on the database as it is now, holding the write lock unless it only reads. Never rejects. */
  private async operate<T>(
    options: Limited,
    access: Access,
    work: (activity: Activity) => Promise<Outcome<T>>,
  ): Promise<Outcome<T>> {
    const startedAt = performance.now();
    const { onLog, onProgress, timeoutMs = Infinity } = options;
    const signal = this.signalFor(options);
    const activity = new Activity({ signal, onLog, onProgress });
    const eventFailures: ErrorInfo[] = [];
    const outcome = await this.exclusively(signal, async () => {
      checkLimits({ timeoutMs: options.timeoutMs });
      const { store } = this.setup;
      const lock = isReading(access) ? undefined : await store.lock?.(activity.observer, timeoutMs);
      try {
        if (this.wasInTransaction && !this.database.inTransaction) throw lostTransaction();
        if (access === 'reserve') await this.database.reserve();
        await this.database.open(activity, access === 'peek');
        this.level = this.database.guest.level;
        return await work(activity).finally(async () => {
          eventFailures.push(...(await this.deliverEvents(activity, options, access)));
          await this.finishActing(activity);
        });
      } finally {
        this.wasInTransaction = this.database.inTransaction && this.database.isRunning;
        if (!isReading(access)) await store.release?.();
        lock?.release();
      }
    }).catch((error: unknown) => ({ ok: false as const, error: ToolcribError.from(error).toJSON() }));
    const { denied } = activity;
    return {
      ...outcome,
      durationMs: elapsedSince(startedAt),
      ...(this.level && { sandbox: this.level }),
      ...(denied.length > 0 && { denied }),
      ...(eventFailures.length > 0 && { eventFailures }),
    };
  }

  /**
   * The first run locks no program out, since a cell may well change nothing in the file. If another program's commit
   * then comes first, the cell runs again on the new data, under SQLite's write lock.
   */
  private async runAndSave(text: string, activity: Activity, { timeoutMs = Infinity, onRows }: CellOptions) {
    const { database } = this;
    const { store } = database;
    const deadline = performance.now() + timeoutMs;
    const left = () => Math.ceil(deadline - performance.now());
    const isRepeatable = store.reserve && !onlyReads(text) ? await repeatCheckFor(database, text) : undefined;
    let hasGivenRows = false;
    const giveRows: typeof onRows = onRows && ((page) => ((hasGivenRows = true), onRows(page)));
    let calls = 0;
    const call = () => {
      const request = { text, traceRows: this.setup.traceRows, streams: !!onRows, firstId: this.nextResult };
      const limitMs = calls++ === 0 ? timeoutMs : Math.max(left(), 1);
      return database.guest.call('run', request, { activity, timeoutMs: limitMs, onRows: giveRows });
    };
    for (let run = 1; ; run++) {
      const reply = fieldsOf(await database.read(call, activity));
      const results = listOf(reply.results).map((result) => readResult(result, this.nextResult++));
      try {
        await database.save();
        return { reply, results };
      } catch (error) {
        this.release(results.map(({ id }) => id));
        const isConflict = ToolcribError.from(error).code === 'DATABASE_BUSY' && !(await store.isCurrent());
        if (!isConflict || hasGivenRows || run === MAX_RUNS || !(await isRepeatable?.())) throw error;
        if (left() <= 0 || !(await store.reserve?.(left()))) throw error;
        await database.open(activity);
      }
    }
  }

  /** While a transaction is open they wait, or their writes would be part of it. */
  private async deliverEvents(
    activity: Activity,
    { timeoutMs }: Limited,
    access: Access,
  ): Promise<ErrorInfo[]> {
    const { database } = this;
    if (!database.mayHaveChanges || database.inTransaction || !database.isRunning) return [];
    const { store } = database;
    // A cell that only reads may have filled a temp table.
    const lock = isReading(access) ? await store.lock?.(activity.observer, timeoutMs ?? Infinity) : undefined;
    const failures = await new Delivery(this.engine, database, activity, timeoutMs).run();
    if (isReading(access)) await store.release?.();
    lock?.release();
    for (const error of failures) {
      const message = errorLine(error, this.engine.root);
      activity.log('error', message);
      this.notify({ kind: 'event-failed', error, message });
    }
    return failures;
  }

  private acted(name: string, result: number | undefined): void {
    [this.lastAction, this.isActing] = [{ name, result }, true];
  }

  private async finishActing(activity: Activity): Promise<void> {
    const { isActing, database } = this;
    this.isActing = false;
    if (!isActing || !database.isRunning) return;
    await database.guest.call('endUndoable', {}).catch(() => undefined);
    await this.refreshActedOn(activity);
  }

  /** The change is saved by now, so a query that fails or is cancelled here only loses its result. */
  private async refreshActedOn(activity: Activity): Promise<void> {
    const result = this.lastAction?.result;
    if (result !== undefined)
      await this.database.guest.call('refresh', { result }, { activity }).catch(() => undefined);
  }

  private notify(notice: Notice): void {
    if (notice.kind === 'restarted') this.imports.forget();
    for (const listener of [...this.listeners]) {
      try {
        listener(notice);
      } catch {
        // A faulty listener is no reason to lose the cell.
      }
    }
  }
}
