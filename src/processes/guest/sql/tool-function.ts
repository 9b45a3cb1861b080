import { messageOf } from '../../../base/errors';
import { callsTool, TOOL_FUNCTION } from '../../../model/sql-tool-calls';
import type { SqlHostApi } from '../../../protocol/sql-guest';
import { fromWire } from '../../../protocol/sql-values';
import type { HostLink } from '../host-link';
import { argumentsAt, register } from './callbacks';
import type { Handle, SqliteWasm } from './handle';
import { StatementError, type Scripts } from './scripts';
import { SQLITE, type Pointer } from './sqlite';

export const NOT_FROM_SCHEMA =
  'Only a statement itself can call tool(). A view, trigger, default, check or index cannot.';

/**
 * `tool(name, params)`. It exists only while a statement runs that names it, so a database that someone else made can
 * run no tool. The host runs the tool, and SQLite waits.
 */
export class ToolFunction {
  private readonly callback: Pointer;
  /** How often each statement has finished in this cell: a second one like it is not a retry. */
  private readonly finished = new Map<string, number>();
  private current = '';
  private isAnnounced = false;

  constructor(
    private readonly host: HostLink<SqlHostApi>,
    private readonly wasm: SqliteWasm,
    private readonly handle: Handle,
    private readonly scripts: Scripts,
  ) {
    this.callback = wasm.c.addFunction((...args) => this.call(args[0]!, args[1]!, args[2]!), 'viii');
  }

  startCell(): void {
    this.finished.clear();
  }

  /** Runs `work`, which is one attempt at `sql`. */
  during<T>(sql: string, work: () => T): T {
    if (!callsTool(sql)) return work();
    this.checkSchema();
    this.current = sql;
    this.isAnnounced = false;
    register(this.wasm, this.handle, TOOL_FUNCTION, SQLITE.directOnly, { call: this.callback });
    try {
      const result = work();
      this.finished.set(sql, (this.finished.get(sql) ?? 0) + 1);
      if (this.isAnnounced) this.host.notify('toolStatementDone', {});
      return result;
    } finally {
      register(this.wasm, this.handle, TOOL_FUNCTION, SQLITE.directOnly, {});
    }
  }

  /** SQLite keeps the function from views and triggers, but not from an expression that it parsed without it. */
  private checkSchema(): void {
    const stored =
      "select name, sql from main.sqlite_schema where type in ('table', 'index') and sql like '%tool%'";
    const caller = this.handle
      .records<{ name: string; sql: string }>(stored)
      .find(({ sql }) => callsTool(sql));
    if (!caller) return;
    const message = `The definition of ${caller.name} calls tool(), so no tool runs in this database.`;
    throw new StatementError({ code: 'SQL_ERROR', message, hint: NOT_FROM_SCHEMA });
  }

  private call(context: Pointer, count: number, list: Pointer): void {
    const { host, wasm, scripts } = this;
    const [name, params = null] = argumentsAt(wasm, list, count);
    if (typeof name !== 'string' || count > 2 || (params !== null && typeof params !== 'string')) {
      const message = "tool() takes a tool's name and, as JSON text, its parameters.";
      const hint = "Write it as tool('name', json_object('text', body)).";
      return scripts.fail(context, { failure: { code: 'SQL_ERROR', message, hint } });
    }
    try {
      if (!this.isAnnounced) {
        this.isAnnounced = true;
        host.notify('toolStatement', { sql: this.current, repeat: this.finished.get(this.current) ?? 0 });
      }
      wasm.values.result(context, fromWire(host.callSync('tool', { name, params })));
    } catch (thrown) {
      scripts.fail(context, { failure: { code: 'SQL_ERROR', message: messageOf(thrown), isTool: true } });
    }
  }
}
