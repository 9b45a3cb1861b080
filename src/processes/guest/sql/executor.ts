import { ToolcribError } from '../../../base/errors';
import { onlyReads } from '../../../model/sql-lexer';
import { TOOL_FUNCTION } from '../../../model/sql-tool-calls';
import { HOOK_PREFIX, type SqlHostApi } from '../../../protocol/sql-guest';
import type { HostLink } from '../host-link';
import { declaredTypesOf } from './declared-types';
import type { Functions } from './functions';
import type { Binding, Handle, Rows, RowSink } from './handle';
import { quoteCalls, unquoteCalls } from './keyword-names';
import type { RowStream } from './row-stream';
import { StatementError, type Scripts, type SqlScript } from './scripts';
import type { TableHooks } from './table-hooks';
import { NOT_FROM_SCHEMA, type ToolFunction } from './tool-function';

const UNKNOWN_FUNCTION = /no such function|unknown function|syntax error/;
const HINTS: [RegExp, string][] = [
  [/\u00a0/, 'The statement has a no-break space, which SQL takes for a letter. Type a plain space instead.'],
  [/(no such function:|unknown function:|unsafe use of) tool\b/i, NOT_FROM_SCHEMA],
  [
    /no such function/,
    'Check the name. `toolcrib list` shows the UDFs, and `toolcrib check` finds a broken one.',
  ],
  [
    /no such module/,
    'This SQLite lacks that module, so use the other tables. Saving keeps this one as it is.',
  ],
  [
    /non-deterministic functions/,
    "Set `deterministic: true` in the UDF's meta, if the same arguments always give the same value.",
  ],
];
const CREATES_FROM_QUERY = `${HOOK_PREFIX}create`;

/** Ends an attempt before its first rows are sent, since it could not start over afterwards. */
class NotLoaded extends Error {
  constructor(readonly scripts: SqlScript[]) {
    super();
  }
}

interface ExecuteOptions {
  withTypes?: boolean;
  /** Takes the rows but for the last few. */
  stream?: RowStream;
}

export interface ExecutorParts {
  host: HostLink<SqlHostApi>;
  handle: Handle;
  scripts: Scripts;
  functions: Functions;
  hooks: TableHooks;
  tools: ToolFunction;
}

/**
 * Runs statements that may call scripts. A script's code is loaded when it is first called: that call fails, SQLite
 * undoes the statement, and it runs again. So a script that nothing calls is never installed, run or waited for.
 */
export class Executor {
  constructor(private readonly parts: ExecutorParts) {}

  /** Throws a StatementError. */
  async execute(
    text: string,
    bindings: Binding[] = [[]],
    { withTypes, stream }: ExecuteOptions = {},
  ): Promise<Rows> {
    const { host, handle, scripts, functions, hooks, tools } = this.parts;
    const quoted: string[] = [];
    let [sql, done, changes, hasAsked] = [text, 0, 0, false];
    const remaining = function* () {
      for (; done < bindings.length; done++) yield bindings[done]!;
    };
    const unquoted = (columns: string[]) => columns.map((name) => unquoteCalls(name, quoted));
    const sink: RowSink | undefined = stream && {
      isFull: (values) => stream.isFull(values),
      send(columns, values) {
        // A statement that writes has made all its calls before it gives a row.
        const missing = stream.sentRows === 0 && onlyReads(sql) ? functions.notLoadedFor(sql) : [];
        if (missing.length > 0) throw new NotLoaded(missing);
        stream.send(unquoted(columns), values);
      },
    };
    const attempt = (): Rows => {
      stream?.reset();
      const rows = handle.query(sql, remaining(), sink);
      return withTypes && rows.columns.length > 0 ? { ...rows, types: declaredTypesOf(handle, sql) } : rows;
    };
    for (;;) {
      const doneBefore = done;
      try {
        hooks.before(sql);
        const rows = functions.has(TOOL_FUNCTION) ? attempt() : tools.during(sql, attempt);
        return { ...rows, changes: changes + rows.changes, columns: unquoted(rows.columns) };
      } catch (error) {
        if (error instanceof NotLoaded) {
          for (const script of error.scripts) await scripts.load(script);
          continue;
        }
        if (!(error instanceof ToolcribError)) throw error;
        hooks.invalidate();
        changes += done - doneBefore;
        const fault = scripts.faultBehind(error);
        const keyword = /^near "(\w+)": syntax error/.exec(error.message)?.[1];
        const rewritten = keyword && functions.has(keyword) ? quoteCalls(sql, keyword) : sql;
        if (fault && 'failure' in fault) throw new StatementError({ ...fault.failure, binding: done });
        if (stream?.sentRows)
          throw new StatementError({ code: error.code, message: error.message, hint: error.hint });
        if (fault) await scripts.load(fault.missing);
        else if (rewritten !== sql) {
          sql = rewritten;
          quoted.push(keyword!);
        } else if (!hasAsked && UNKNOWN_FUNCTION.test(error.message)) {
          hasAsked = true;
          functions.declare((await host.call('declarations', {})).udfs);
        } else {
          const hint = HINTS.find(([cause]) => cause.test(error.message))?.[1] ?? error.hint;
          throw new StatementError({ code: error.code, message: error.message, hint });
        }
      } finally {
        scripts.leave();
      }
    }
  }

  /** For `create table … as select`, which writes its rows before any trigger can be there. */
  async createFromQuery(sql: string): Promise<Rows> {
    const { handle, hooks } = this.parts;
    if (!hooks.isActive) return this.execute(sql);
    const [known, wasInTransaction] = [hooks.tableNames(), handle.inTransaction];
    handle.query(`savepoint ${CREATES_FROM_QUERY}`);
    try {
      const rows = await this.execute(sql);
      for (const statement of hooks.statementsForNew(known)) await this.execute(statement);
      handle.query(`release ${CREATES_FROM_QUERY}`);
      return rows;
    } catch (error) {
      // Releasing the outermost savepoint would commit, and so count as a change.
      if (!wasInTransaction) handle.rollBack();
      else if (handle.inTransaction)
        for (const verb of ['rollback to', 'release']) handle.query(`${verb} ${CREATES_FROM_QUERY}`);
      hooks.invalidate();
      throw error;
    }
  }
}
