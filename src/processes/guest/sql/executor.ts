import { ToolcribError } from '../../../base/errors';
import type { SqlValue } from '../../../model/sql';
import type { SqlFailure, SqlHostApi } from '../../../protocol/sql-guest';
import type { HostLink } from '../host-link';
import { Loader } from '../loader/loader';
import { locateError } from '../loader/locate';
import { functionOf } from '../formats/eidos';
import { thrownFailure } from '../script/failures';
import type { Fault, Functions, FunctionEntry } from './functions';
import type { Handle, Rows } from './handle';
import { quoteCalls, unquoteCalls } from './keyword-names';
import { newUdfContext } from './udf-context';

const UNKNOWN_FUNCTION = /no such function|unknown function|syntax error/;
const HINTS: [RegExp, string][] = [
  [/\u00a0/, 'The statement has a no-break space, which SQL takes for a letter. Type a plain space instead.'],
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

export class StatementError extends Error {
  constructor(readonly failure: SqlFailure) {
    super(failure.message);
  }
}

/**
 * Runs statements that may call UDFs. A UDF's code is loaded when it is first called: that call fails, SQLite
 * undoes the statement, and it runs again. So a UDF that nothing calls is never installed, run or waited for.
 */
export class Executor {
  constructor(
    private readonly host: HostLink<SqlHostApi>,
    private readonly handle: Handle,
    private readonly functions: Functions,
  ) {}

  /** Throws a StatementError. */
  async execute(text: string, bindings: SqlValue[][] = [[]]): Promise<Rows> {
    const quoted: string[] = [];
    let [sql, done, changes, hasAsked] = [text, 0, 0, false];
    const remaining = function* () {
      for (; done < bindings.length; done++) yield bindings[done]!;
    };
    for (;;) {
      const doneBefore = done;
      try {
        const rows = this.handle.query(sql, remaining());
        return {
          ...rows,
          changes: changes + rows.changes,
          columns: rows.columns.map((name) => unquoteCalls(name, quoted)),
        };
      } catch (error) {
        if (!(error instanceof ToolcribError)) throw error;
        changes += done - doneBefore;
        const fault = this.functions.takeFault();
        const keyword = /^near "(\w+)": syntax error/.exec(error.message)?.[1];
        const rewritten = keyword && this.functions.has(keyword) ? quoteCalls(sql, keyword) : sql;
        if (fault) await this.recoverFrom(fault);
        else if (rewritten !== sql) {
          sql = rewritten;
          quoted.push(keyword!);
        } else if (!hasAsked && UNKNOWN_FUNCTION.test(error.message)) {
          hasAsked = true;
          this.functions.declare((await this.host.call('declarations', {})).udfs);
        } else {
          const hint = HINTS.find(([cause]) => cause.test(error.message))?.[1] ?? error.hint;
          throw new StatementError({ code: error.code, message: error.message, hint });
        }
      }
    }
  }

  private async recoverFrom({ entry, thrown, misuse }: Fault): Promise<void> {
    if (misuse) throw new StatementError({ code: 'SQL_ERROR', message: misuse });
    if (thrown) throw udfError(entry, 'SQL_ERROR', thrown.value, entry.implementation!.files());
    const udf = entry.declaration.name;
    let loader: Loader | undefined;
    try {
      const source = await this.host.call('udf', { name: udf });
      const context = newUdfContext(source.variables);
      loader = new Loader(source, (link) => this.host.callSync('module', { udf, ...link }), context);
      const call = functionOf(await loader.loadEntry(), source.functionName ?? '');
      entry.implementation = { call, arity: source.arity, files: () => loader!.files };
    } catch (error) {
      throw udfError(entry, 'INVALID_SCRIPT', error, loader?.files ?? []);
    }
  }
}

function udfError(
  entry: FunctionEntry,
  code: SqlFailure['code'],
  thrown: unknown,
  files: string[],
): StatementError {
  const { message, hint } = thrownFailure(thrown, code);
  const location = locateError(thrown, files);
  return new StatementError({ code, message, hint, udf: entry.declaration.name, location });
}
