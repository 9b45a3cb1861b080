import { ToolcribError, type ErrorInfo } from '../base/errors';
import { LIMITS, MIB } from '../base/limits';
import { elapsedSince, type Outcome } from '../model/outcome';
import type { SqlValue, StatementResult } from '../model/sql';
import type { CellOutcome, Connection, RowsListener } from './connection';
import type { QueryOptions, QueryResult } from './query-types';

const FORMATTED_ROWS = 5000;

interface RunCellsOptions extends QueryOptions {
  /** The connection will get more cells, so a transaction may stay open. */
  isLasting?: boolean;
  onRows?: RowsListener;
}

export interface Cell {
  text: string;
  /** Where the text begins, if it is from a file. */
  origin?: { file: string; line: number };
}

export function cellOf(text: unknown): Cell {
  if (typeof text !== 'string') throw new ToolcribError('INVALID_PARAMS', 'The SQL must be text.');
  return { text };
}

/** Says which statement failed, unless the cell has no other. */
function locate(error: ErrorInfo, { failed, results }: CellOutcome, { text, origin }: Cell): ErrorInfo {
  if (!failed) return error;
  const line = failed.line + (origin?.line ?? 1) - 1;
  if (origin && !error.location) {
    const column = failed.start - text.lastIndexOf('\n', failed.start);
    return { ...error, location: { file: origin.file, line, column } };
  }
  if (!origin && results.length === 0) return error;
  return { ...error, message: `${error.message} (statement ${results.length + 1}, line ${line})` };
}

/** The cell has run by then, so a caller must not take it for one that changed nothing. */
function whileFetching(error: ErrorInfo): ErrorInfo {
  if (error.code !== 'CANCELLED') return error;
  const hint = 'What it committed is saved. Look at the data before you run it again.';
  return { ...error, message: 'The SQL ran, and was cancelled before all its rows were read.', hint };
}

/** Runs cells until one fails, and hands each statement's result to `take` while its rows are still kept. */
export async function runCells(
  connection: Connection,
  cells: Cell[],
  options: RunCellsOptions,
  take: (result: StatementResult) => Promise<void>,
): Promise<Outcome<undefined>> {
  const startedAt = performance.now();
  const { signal, onLog, onProgress, onRows, isLasting, timeoutMs = LIMITS.timeoutMs } = options;
  const imports = options.imports?.map((item) => (typeof item === 'string' ? { path: item } : item));
  const cellOptions = { signal, onLog, onProgress, onRows, timeoutMs, imports };
  const listening = connection.onNotice(({ kind, message }) => {
    // A handler's failure is logged where it happens.
    if (kind === 'event-failed') return;
    if (kind !== 'restarted' || isLasting) onLog?.({ level: 'info', message });
  });
  let last: Pick<CellOutcome, 'sandbox' | 'inTransaction'> | undefined;
  let error: ErrorInfo | undefined;
  const denied = [];
  const eventFailures = [];
  try {
    for (const cell of cells) {
      const outcome = (last = await connection.run(cell.text, cellOptions));
      denied.push(...(outcome.denied ?? []));
      eventFailures.push(...(outcome.eventFailures ?? []));
      if (!outcome.ok) error = locate(outcome.error, outcome, cell);
      try {
        for (const result of outcome.results) await take(result);
      } finally {
        connection.release(outcome.results.map(({ id }) => id));
      }
      if (error) break;
    }
  } catch (thrown) {
    error ??= whileFetching(ToolcribError.from(thrown).toJSON());
  }
  listening.dispose();
  if (last?.inTransaction && !isLasting) {
    onLog?.({ level: 'warn', message: 'A transaction was left open, and is rolled back.' });
    // Event handlers have been waiting to hear of what was committed before it.
    const rolledBack = await connection.run('rollback', { signal, onLog, onProgress, timeoutMs });
    eventFailures.push(...(rolledBack.eventFailures ?? []));
  }
  return {
    ...(error ? { ok: false, error } : { ok: true, value: undefined }),
    durationMs: elapsedSince(startedAt),
    ...(last?.sandbox && { sandbox: last.sandbox }),
    ...(denied.length > 0 && { denied }),
    ...(eventFailures.length > 0 && { eventFailures }),
  };
}

/** About what it takes as JSON. */
function sizeOf(value: SqlValue): number {
  if (typeof value === 'string') return value.length + 3;
  return value instanceof Uint8Array ? (value.length * 4) / 3 + 30 : 6;
}

/** As `Connection.pages`, with the text of field types in place of their values. */
async function* formattedPages(connection: Connection, result: number, onError: (error: ErrorInfo) => void) {
  for (let offset = 0, hasFailed = false; ;) {
    const request = { offset, limit: FORMATTED_ROWS, formatted: true };
    const { rows, total, formatted = [], formatError } = await connection.page(result, request);
    for (const [row, column, text] of formatted) if (rows[row]) rows[row][column] = text;
    if (formatError && !hasFailed) onError(formatError);
    hasFailed ||= !!formatError;
    yield rows;
    offset += rows.length;
    if (rows.length === 0 || offset >= total) return;
  }
}

/**
 * A failure's `value` has the results of the statements before it, which stand. With `onFormatError` the rows are for
 * people, and field types format them.
 */
export async function query(
  connection: Connection,
  cells: Cell[],
  options: RunCellsOptions,
  onFormatError?: (error: ErrorInfo) => void,
): Promise<Outcome<QueryResult[]>> {
  const value: QueryResult[] = [];
  let size = 0;
  const outcome = await runCells(connection, cells, options, async ({ id, columns, rowCount, changes }) => {
    const rows: SqlValue[][] = [];
    const pages = onFormatError
      ? formattedPages(connection, id, onFormatError)
      : connection.pages(id, {}, options.signal);
    for await (const page of rowCount > 0 ? pages : []) {
      for (const row of page) {
        for (const item of row) size += sizeOf(item);
        rows.push(row);
      }
      if (size <= LIMITS.valueBytes) continue;
      const message = `The SQL ran, but its rows are more than the ${LIMITS.valueBytes / MIB} MiB that a result may hold.`;
      throw new ToolcribError('TOO_LARGE', message, {
        hint: 'Ask for fewer rows, or use `toolcrib sql --format csv`, which has no such limit.',
      });
    }
    value.push({ columns, rows, changes });
  });
  return outcome.ok || value.length > 0 ? { ...outcome, value } : outcome;
}
