import { ToolcribError } from '../../base/errors';
import { Semaphore } from '../../base/semaphore';
import { failure } from '../../model/outcome';
import type { Connection } from '../../sql/connection';
import type { Workspace } from '../../workspace';
import type { ConnectOptions, SqlConnection, SqlOptions } from '.';

export function connect(workspace: Workspace, options: ConnectOptions): SqlConnection {
  const { db } = options;
  // A call has its rows before the next begins, whose timeout would lose them.
  const mutex = new Semaphore(1);
  let opening: Promise<Connection> | undefined;
  let isClosed = false;

  async function sql(text: string, { imports, timeoutMs, signal, onLog, onProgress }: SqlOptions) {
    if (isClosed) throw new ToolcribError('CANCELLED', 'The database is closed.', { hint: 'Open it again.' });
    // Otherwise a path given by itself would open a database in memory, and every write would be lost.
    if (typeof options !== 'object' || options instanceof URL) {
      throw new ToolcribError('INVALID_PARAMS', 'connect() takes an object of options.', {
        hint: "Name the file in it, as in connect({ db: 'shop.db' }).",
      });
    }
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
    sql(text, call) {
      const startedAt = performance.now();
      return mutex
        .run('', call?.signal, () => sql(text, call ?? {}))
        .catch((error: unknown) => failure(error, startedAt));
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}
