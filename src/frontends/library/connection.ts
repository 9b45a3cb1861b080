import { ToolcribError } from '../../base/errors';
import { Semaphore } from '../../base/semaphore';
import { failure, type Outcome } from '../../model/outcome';
import type { Connection } from '../../sql/connection';
import type { QueryOptions, QueryResult } from '../../sql/query-types';
import type { Workspace } from '../../workspace';

export type ConnectOptions = Pick<QueryOptions, 'db'>;
export type SqlOptions = Omit<QueryOptions, 'db'>;

/** One database, kept open. Temp tables, pragmas and an open transaction last from call to call. */
export interface SqlConnection extends AsyncDisposable {
  /** As `Crib.sql`. Calls run in the order in which they were made. It never rejects. */
  sql(text: string, options?: SqlOptions | null): Promise<Outcome<QueryResult[]>>;
  /** Cancels the calls under way, and rolls back an open transaction. */
  close(): Promise<void>;
}

export function connect(workspace: Workspace, { db }: ConnectOptions): SqlConnection {
  // A call has its rows before the next begins, whose timeout would lose them.
  const mutex = new Semaphore(1);
  let opening: Promise<Connection> | undefined;
  let isClosed = false;

  async function sql(text: string, { imports, timeoutMs, signal, onLog, onProgress }: SqlOptions) {
    if (isClosed) throw new ToolcribError('CANCELLED', 'The database is closed.', { hint: 'Open it again.' });
    opening ??= workspace.sql().then((service) => service.connect({ db, traceRows: false }));
    const [connection, { query, cellOf }] = await Promise.all([opening, import('../../sql/query')]);
    return query(connection, [cellOf(text)], {
      imports,
      timeoutMs,
      signal,
      onLog,
      onProgress,
      isLasting: true,
    });
  }

  async function close() {
    isClosed = true;
    await (await opening?.catch(() => undefined))?.close();
  }

  return {
    sql(text, options) {
      const startedAt = performance.now();
      return mutex
        .run('', options?.signal, () => sql(text, options ?? {}))
        .catch((error: unknown) => failure(error, startedAt));
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}
