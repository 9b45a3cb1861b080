import path from 'node:path';
import { ToolcribError, type ErrorCode } from '../base/errors';
import { LIMITS, MIB } from '../base/limits';
import { fieldsOf, listOf } from '../base/json';
import type { SandboxLevel } from '../model/outcome';
import { definitionOf } from '../model/script';
import { TOOL_FUNCTION, toolsCalledBy } from '../model/sql-tool-calls';
import type { ArgumentOf, UntrustedHandlers } from '../protocol/rpc';
import { LARGEST_DATABASE_BYTES, type SqlGuestApi, type SqlHostApi } from '../protocol/sql-guest';
import type { Engine } from '../run/engine';
import { Activity } from '../sandbox/activity';
import type { Guest, Supervision } from '../sandbox/guest';
import { shippedFile } from '../shipped';
import { explainWriteFault, makePrivateFolder } from '../store/disk';
import type { RowsListener } from './connection';
import { LINE_OF_DEFINITION } from './error-line';
import { countOf, readRows, textOf } from './replies';
import type { SqlScripts } from './scripts';
import { TimeLimit } from './time-limit';
import type { ToolCalls } from './tool-calls';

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
  'DATABASE_BUSY',
];
// The time for a page cannot be set.
const PAGE_HINT = 'Look for a loop that never ends, such as in the `format` of a field type.';
const MEMORY_HINT = 'Ask for fewer rows with `limit` or `where`, or look for a recursion that never ends.';

/** What answers the guest's questions. */
interface Sources {
  scripts: SqlScripts;
  tools: ToolCalls;
  piece(index: number): Promise<Uint8Array>;
  keepVersion(): Promise<void>;
}

type CallOptions = Supervision & { onRows?: RowsListener };

/** The guest in which one connection's SQLite, UDFs, validators and field types run. */
export class SqlGuest {
  /** The keys of the scripts that the current statement has begun to run. */
  private running: string[] = [];

  private constructor(
    private readonly guest: Guest<SqlGuestApi>,
    private readonly sources: Sources,
  ) {}

  static async start(
    { root, store, launcher }: Engine,
    sources: Sources,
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
      read: sources.scripts.packageFolders,
      hidden: [store.home],
      ownRead: [toolboxes, shippedFile('sqlite.wasm')],
      memoryMiB: LIMITS.memoryMiB + Math.ceil((MEMORY_PER_DATABASE_BYTE * databaseBytes) / MIB),
    };
    const guest = await launcher.startGuest<SqlGuestApi>(shippedFile('guest-sql.js'), policy, FRAME_LIMITS);
    return new SqlGuest(guest, sources);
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
    { activity, timeoutMs = Infinity, onRows }: CallOptions = {
      activity: new Activity({}),
      timeoutMs: INTERNAL_TIMEOUT_MS,
    },
  ): Promise<unknown> {
    activity.observer.signal?.throwIfAborted();
    const timeOut = () =>
      void this.guest.process.kill(
        new ToolcribError('TIMEOUT', `It did not finish within ${timeoutMs / 1000} s.`),
      );
    // A slow reader of the rows must not use up the statement's time.
    const limit = onRows && new TimeLimit(timeoutMs, timeOut);
    try {
      const handlers = this.handlersFor(activity, request, async (page) =>
        limit?.pauseFor(() => onRows!(page)),
      );
      const supervision = { activity, timeoutMs: limit ? undefined : timeoutMs, handlers: () => handlers };
      return await this.guest.during(supervision, () => this.guest.peer.call(method, request as never));
    } catch (thrown) {
      const error = ToolcribError.from(thrown);
      if (!RECOVERABLE.includes(error.code)) await this.dispose();
      throw this.explained(error, method);
    } finally {
      limit?.stop();
      await this.sources.tools.stop();
    }
  }

  dispose(): Promise<void> {
    return this.guest.dispose();
  }

  /** Names the scripts that a statement was running when it passed a limit. */
  private explained(error: ToolcribError, method: keyof SqlGuestApi): ToolcribError {
    if (error.code !== 'OUT_OF_MEMORY' && error.code !== 'TIMEOUT') return error;
    const running = this.running.flatMap((key) => this.sources.scripts.scriptOf(key) ?? []);
    const last = running.at(-1);
    const names = last
      ? ` It was running ${running.map(({ name }) => name).join(', ')}. ${LINE_OF_DEFINITION}`
      : '';
    const hint = error.code === 'OUT_OF_MEMORY' ? MEMORY_HINT : method === 'page' ? PAGE_HINT : error.hint;
    return new ToolcribError(error.code, error.message + names, {
      hint,
      location: last && definitionOf(last),
    });
  }

  private handlersFor(
    activity: Activity,
    request: unknown,
    onRows: RowsListener,
  ): UntrustedHandlers<SqlHostApi> {
    const { scripts, tools } = this.sources;
    const { text, sql = text } = fieldsOf(request);
    let named: (string | null)[] | undefined;
    return {
      piece: async ({ index }) => ({ bytes: await this.sources.piece(countOf(index)) }),
      keepVersion: () => this.sources.keepVersion(),
      rows: ({ result, columns, rows }) =>
        onRows({ result: countOf(result), columns: listOf(columns).map(textOf), rows: readRows(rows) }),
      source: ({ key }) => scripts.sourceOf(textOf(key), activity),
      running: ({ keys }) => void (this.running = listOf(keys).map(textOf)),
      async declarations() {
        await scripts.update(activity, true);
        return { udfs: scripts.declarations.udfs };
      },
      module: ({ key, from, specifier }) =>
        scripts.programOf(textOf(key))?.graph.load(from, specifier, (file) => {
          activity.deny({ permission: 'read', target: file });
          throw new ToolcribError('PERMISSION_DENIED', `The sandbox denied importing ${file}`);
        }) ?? null,
      toolStatement({ sql: statement, repeat }) {
        // Scripts with no grants run in this guest too, so its word alone starts no tool.
        named ??= scripts.scriptOf(TOOL_FUNCTION) ? [] : toolsCalledBy(textOf(sql));
        if (named.length > 0) tools.begin(textOf(statement), countOf(repeat), named);
      },
      tool: ({ name, params }) =>
        tools.call(textOf(name), typeof params === 'string' ? params : null, activity),
      toolStatementDone: () => tools.end(activity),
    };
  }
}
