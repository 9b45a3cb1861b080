import { ToolcribError } from '../../../base/errors';
import type { ResultOf } from '../../../protocol/rpc';
import type { StatementResult } from '../../../model/sql';
import type { SqlGuestApi } from '../../../protocol/sql-guest';
import { statementsOf, verbOf, type Statement } from '../../../model/sql-lexer';
import { StatementError, type Executor } from './executor';
import { sqlFor } from './file-statements';
import { Result, type Origin } from './result';
import { traceRows, type Tracing } from './row-source';
import type { MainDatabase } from './main-database';

const CHANGING_VERBS = ['insert', 'replace', 'update', 'delete'];

/** Runs cells, and keeps their results until they are released. */
export class Cells {
  private readonly results = new Map<number, Result>();

  constructor(
    private readonly database: MainDatabase,
    private readonly executor: Executor,
  ) {}

  async run(text: string, traces: boolean, firstId: number): Promise<ResultOf<SqlGuestApi['run']>> {
    const results: StatementResult[] = [];
    for (const statement of statementsOf(text)) {
      try {
        results.push(await this.runStatement(firstId + results.length, text, statement, traces));
      } catch (error) {
        if (!(error instanceof StatementError)) throw error;
        const { tokens, ...failed } = statement;
        return { results, failure: error.failure, failed };
      }
    }
    return { results };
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
    if (shown.origin!.revision === this.database.revision) return keys;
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

  private asOfNow({ sql, key }: Origin): Origin {
    return { sql, key, revision: this.database.main.inTransaction ? undefined : this.database.revision };
  }

  /** Undefined where the query now fails. */
  private async runAgain(origin: Origin): Promise<Result | undefined> {
    try {
      return new Result(await this.executor.execute(origin.sql), this.asOfNow(origin));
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
  ): Promise<StatementResult> {
    const sql = sqlFor(text, statement, this.database);
    const tracing = traces ? this.trace(text, statement, sql) : ({ reason: 'not-a-query' } as const);
    const origin = tracing.reason ? undefined : tracing;
    const rows = await this.executor.execute(origin?.sql ?? sql);
    const result = new Result(rows, origin && this.asOfNow(origin));
    if (result.columns.length > 0) this.results.set(id, result);
    const { tokens, ...span } = statement;
    return {
      id,
      span,
      columns: result.columns,
      rowCount: result.rowCount,
      changes: CHANGING_VERBS.includes(verbOf(statement).key) ? rows.changes : 0,
      source: tracing.reason ? { reason: tracing.reason } : { table: tracing.key.table },
    };
  }

  /** Tracing never changes what a statement gives, be it rows or an error. */
  private trace(text: string, statement: Statement, sql: string): Tracing {
    const { main } = this.database;
    try {
      const tracing = traceRows(text, statement, main);
      return !tracing.reason && !main.accepts(tracing.sql) && main.accepts(sql)
        ? { reason: 'read-only' }
        : tracing;
    } catch (error) {
      if (error instanceof ToolcribError) return { reason: 'read-only' };
      throw error;
    }
  }
}
