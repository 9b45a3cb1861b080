import { ToolcribError } from '../../base/errors';
import { Semaphore } from '../../base/semaphore';
import { failure } from '../../model/outcome';
import type { Connection } from '../../sql/connection';
import type { Workspace } from '../../workspace';
import type { ConnectOptions, SqlConnection, SqlOptions } from '.';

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
