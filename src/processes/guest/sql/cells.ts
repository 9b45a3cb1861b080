import { ToolcribError } from '../../../base/errors';
import type { ResultOf } from '../../../protocol/rpc';
import type { PageRequest, StatementResult } from '../../../model/sql';
import { callsTool, TOOL_FUNCTION } from '../../../model/sql-tool-calls';
import type { RunRequest, SqlGuestApi, SqlHostApi, WirePage } from '../../../protocol/sql-guest';
import { statementsOf, verbOf, type Statement } from '../../../model/sql-lexer';
import type { HostLink } from '../host-link';
import type { Executor } from './executor';
import type { Fields } from './fields';
import type { Functions } from './functions';
import type { Rows } from './handle';
import { StatementError } from './scripts';
import { sqlFor } from './file-statements';
import { Result, type Origin } from './result';
import { traceRows, type Tracing } from './row-source';
import { RowStream } from './row-stream';
import type { MainDatabase } from './main-database';

const CHANGING_VERBS = ['insert', 'replace', 'update', 'delete'];
const BULK_VERBS = [...CHANGING_VERBS, 'create', 'alter', 'vacuum', 'reindex'];

function createsFromQuery({ tokens }: Statement): boolean {
  const isTable = tokens[0]!.key === 'create' && tokens.slice(1, 3).some(({ key }) => key === 'table');
  return isTable && tokens.some(({ key, depth }) => key === 'as' && depth === 0);
}

/** Runs cells, and keeps their results until they are released. */
export class Cells {
  private readonly results = new Map<number, Result>();

  constructor(
    private readonly host: HostLink<SqlHostApi>,
    private readonly database: MainDatabase,
    private readonly executor: Executor,
    private readonly functions: Functions,
    private readonly fields: Fields,
  ) {}

  async run({
    text,
    traceRows: traces,
    streams,
    firstId,
  }: RunRequest): Promise<ResultOf<SqlGuestApi['run']>> {
    const results: StatementResult[] = [];
    for (const statement of statementsOf(text)) {
      try {
        const id = firstId + results.length;
        const stream = streams ? new RowStream(this.host, id, () => this.sendAll(results)) : undefined;
        const run = () => this.runStatement(id, text, statement, traces, stream);
        const maySpill = BULK_VERBS.includes(verbOf(statement).key) && !this.database.main.inTransaction;
        results.push(await (maySpill ? this.database.withSpilling(run) : run()));
      } catch (error) {
        if (!(error instanceof StatementError)) throw error;
        const { tokens, ...failed } = statement;
        return { results, failure: error.failure, failed };
      }
    }
    return { results };
  }

  /** A field type that fails leaves its columns as they are stored. */
  async page(id: number, request: PageRequest): Promise<WirePage> {
    const result = this.get(id);
    const page = result.page(request);
    if (!request.formatted) return page;
    for (const column of result.columns.keys()) {
      const field = this.fields.nameIn(result.types[column] ?? '');
      if (field === undefined) continue;
      const valueIn = (row: number) => result.valueAt(page.positions[row]!, column);
      const rows = [...page.positions.keys()].filter((row) => valueIn(row) !== null);
      try {
        const texts = rows.length > 0 ? await this.fields.format(field, rows.map(valueIn)) : [];
        page.formatted ??= [];
        for (const [at, row] of rows.entries()) page.formatted.push([row, column, texts[at]!]);
      } catch (error) {
        if (!(error instanceof StatementError)) throw error;
        page.failure ??= error.failure;
      }
    }
    return page;
  }

  get(id: number): Result {
    const result = this.results.get(id);
    if (result) return result;
    throw new ToolcribError('NOT_FOUND', 'These rows are no longer kept.', { hint: 'Run the cell again.' });
  }

  /** Refuses rows that have changed: SQLite gives the rowid of a deleted row to the next new one. */
  async keysAt(id: number, positions: number[]): Promise<ResultOf<SqlGuestApi['keys']>> {
    const shown = this.get(id);
    const keys = shown.keysAt(positions);
    if (positions.length === 0 || shown.origin!.revision === this.database.revision) return keys;
    const current = await this.runAgain(shown.origin!);
    if (current && shown.areIn(current, positions)) return keys;
    const message = `A selected row of ${keys.table} has changed or gone since it was shown.`;
    throw new ToolcribError('NOT_FOUND', message, {
      hint: 'Nothing was changed. Run the cell again or refresh the table, and select the rows again.',
    });
  }

  async refresh(id: number): Promise<void> {
    const origin = this.results.get(id)?.origin;
    if (!origin) return;
    const current = await this.runAgain(origin);
    // Rows that are out of date must not be shown. Running the cell again says what is wrong.
    if (current) this.results.set(id, current);
    else this.results.delete(id);
  }

  release(ids: number[]): void {
    for (const id of ids) this.results.delete(id);
  }

  /** Once rows have left, the cell cannot run again, so the database must stay as it is. */
  private sendAll(earlier: StatementResult[]): void {
    this.host.callSync('keepVersion', {});
    for (const { id } of earlier) {
      const result = this.results.get(id);
      if (!result) continue;
      let offset = 0;
      do {
        const { rows, positions } = result.page({ offset, limit: Infinity });
        this.host.callSync('rows', { result: id, columns: result.columns, rows });
        offset += positions.length;
      } while (offset < result.rowCount);
      this.results.delete(id);
    }
  }

  private asOfNow({ sql, key, sources }: Origin): Origin {
    return {
      sql,
      key,
      sources,
      revision: this.database.main.inTransaction ? undefined : this.database.revision,
    };
  }

  private query(sql: string, stream?: RowStream): Promise<Rows> {
    return this.executor.execute(sql, [[]], { withTypes: this.fields.isActive, stream });
  }

  /** Undefined where the query now fails. */
  private async runAgain(origin: Origin): Promise<Result | undefined> {
    try {
      return new Result(await this.query(origin.sql), this.asOfNow(origin));
    } catch (error) {
      if (error instanceof StatementError) return undefined;
      throw error;
    }
  }

  private async runStatement(
    id: number,
    text: string,
    statement: Statement,
    traces: boolean,
    stream: RowStream | undefined,
  ): Promise<StatementResult> {
    const sql = sqlFor(text, statement, this.database);
    const tracing = traces ? this.trace(text, statement, sql) : ({ reason: 'not-a-query' } as const);
    const origin = tracing.reason ? undefined : tracing;
    const rows = await (createsFromQuery(statement)
      ? this.executor.createFromQuery(sql)
      : this.query(origin?.sql ?? sql, stream));
    const result = new Result(rows, origin && this.asOfNow(origin));
    if (result.columns.length > 0) this.results.set(id, result);
    const { tokens, ...span } = statement;
    return {
      id,
      span,
      columns: result.columns,
      rowCount: result.rowCount + (stream?.sentRows ?? 0),
      changes: CHANGING_VERBS.includes(verbOf(statement).key) ? rows.changes : 0,
      source: tracing.reason ? { reason: tracing.reason } : { table: tracing.key.table },
    };
  }

  /** Tracing never changes what a statement gives, be it rows or an error. */
  private trace(text: string, statement: Statement, sql: string): Tracing {
    const { main } = this.database;
    // Rows are checked and refreshed by running their query again, which would call the tools again.
    if (!this.functions.has(TOOL_FUNCTION) && callsTool(sql)) return { reason: 'no-table' };
    try {
      const tracing = traceRows(text, statement, main, this.functions);
      const differs = !tracing.reason && main.accepts(tracing.sql) !== main.accepts(sql);
      return differs ? { reason: 'read-only' } : tracing;
    } catch (error) {
      if (error instanceof ToolcribError) return { reason: 'read-only' };
      throw error;
    }
  }
}
