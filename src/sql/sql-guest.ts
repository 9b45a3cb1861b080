import path from 'node:path';
import { ToolcribError, type ErrorCode } from '../base/errors';
import { LIMITS, MIB } from '../base/limits';
import type { SandboxLevel } from '../model/outcome';
import type { ArgumentOf, UntrustedHandlers } from '../protocol/rpc';
import { LARGEST_DATABASE_BYTES, type SqlGuestApi, type SqlHostApi } from '../protocol/sql-guest';
import type { Engine } from '../run/engine';
import { Activity } from '../sandbox/activity';
import type { Guest, Supervision } from '../sandbox/guest';
import { shippedFile } from '../shipped';
import { explainWriteFault, makePrivateFolder } from '../store/disk';
import { textOf } from './replies';
import type { Udfs } from './udfs';

const MEMORY_PER_DATABASE_BYTE = 3;
// Loading, saving and paging cannot be cancelled, yet a UDF's stray timer may have the guest in an endless loop.
const INTERNAL_TIMEOUT_MS = 180_000;
const FRAME_LIMITS = { jsonBytes: 256 * MIB, rawBytes: LARGEST_DATABASE_BYTES };
// After any other error, SQLite may have been stopped halfway through its work.
const RECOVERABLE: readonly ErrorCode[] = [
  'NOT_FOUND',
  'INVALID_PARAMS',
  'SQL_ERROR',
  'INVALID_DATA',
  'TOO_LARGE',
];
const MEMORY_HINT = 'Ask for fewer rows with `limit` or `where`, or look for a recursion that never ends.';

/** The guest in which one connection's SQLite and UDFs run. */
export class SqlGuest {
  private constructor(
    private readonly guest: Guest<SqlGuestApi>,
    private readonly udfs: Udfs,
  ) {}

  static async start(
    { root, store, launcher }: Engine,
    udfs: Udfs,
    databaseBytes: number,
  ): Promise<SqlGuest> {
    // All of it, so that a package which is installed later needs no new guest.
    const toolboxes = path.join(store.home, 'toolbox');
    try {
      makePrivateFolder(toolboxes);
    } catch (error) {
      throw explainWriteFault(error, store.home);
    }
    const policy = {
      cwd: root,
      read: udfs.packageFolders,
      hidden: [store.home],
      ownRead: [toolboxes, shippedFile('sqlite.wasm')],
      memoryMiB: LIMITS.memoryMiB + Math.ceil((MEMORY_PER_DATABASE_BYTE * databaseBytes) / MIB),
    };
    const guest = await launcher.startGuest<SqlGuestApi>(shippedFile('guest-sql.js'), policy, FRAME_LIMITS);
    return new SqlGuest(guest, udfs);
  }

  get alive(): boolean {
    return this.guest.process.alive;
  }

  get level(): SandboxLevel {
    return this.guest.process.level;
  }

  /** One at a time. The reply is unchecked. */
  async call<Name extends keyof SqlGuestApi>(
    method: Name,
    request: ArgumentOf<SqlGuestApi[Name]>,
    { activity, timeoutMs }: Supervision = { activity: new Activity({}), timeoutMs: INTERNAL_TIMEOUT_MS },
  ): Promise<unknown> {
    activity.observer.signal?.throwIfAborted();
    try {
      const handlers = this.handlersFor(activity);
      const supervision = { activity, timeoutMs, handlers: () => handlers };
      return await this.guest.during(supervision, () => this.guest.peer.call(method, request as never));
    } catch (thrown) {
      const error = ToolcribError.from(thrown);
      if (!RECOVERABLE.includes(error.code)) await this.dispose();
      throw error.code === 'OUT_OF_MEMORY'
        ? new ToolcribError(error.code, error.message, { hint: MEMORY_HINT })
        : error;
    }
  }

  dispose(): Promise<void> {
    return this.guest.dispose();
  }

  private handlersFor(activity: Activity): UntrustedHandlers<SqlHostApi> {
    const { udfs } = this;
    return {
      udf: ({ name }) => udfs.sourceOf(textOf(name), activity),
      async declarations() {
        await udfs.update(activity, true);
        return { udfs: udfs.declarations };
      },
      module: ({ udf, from, specifier }) =>
        udfs.programOf(textOf(udf))?.graph.load(from, specifier, (file) => {
          activity.deny({ permission: 'read', target: file });
          throw new ToolcribError('PERMISSION_DENIED', `The sandbox denied importing ${file}`);
        }) ?? null,
    };
  }
}
