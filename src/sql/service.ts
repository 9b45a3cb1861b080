import path from 'node:path';
import { ToolcribError } from '../base/errors';
import { fieldsOf } from '../base/json';
import type { Resolved } from '../catalog/catalog';
import { kindOf } from '../kinds';
import type { Outcome } from '../model/outcome';
import type { CallOptions } from '../run/call';
import type { SqlEngine } from './sql-engine';
import type { Connection, FunctionInfo } from './connection';
import { DatabaseFile } from './files/database-file';
import { memoryStore, NO_STORE, type DatabaseStore } from './files/database-store';
import { GuestConnection } from './guest-connection';
import { query } from './query';
import type { QueryOptions, QueryResult } from './query-types';
import { parameterNames } from './signature';
import { databasesOf } from './table-scripts';

export interface ConnectOptions {
  /** Absolute, or relative to the workspace. It need not exist yet. Without it, the database is in memory. */
  db?: string;
  /** For one command: no action will run on its results, and nothing in memory needs to survive a cancelled cell. */
  brief?: boolean;
  /** For a saved case, which tests one script: no validator or event handler runs unasked. */
  isolated?: boolean;
}

/** The SQL side of a workspace. */
export class SqlService {
  private readonly connections = new Set<Connection>();

  constructor(private readonly engine: SqlEngine) {}

  /** Starts nothing yet. The caller closes it; closing the workspace closes those that are left. */
  connect({ db, brief = false, isolated = false }: ConnectOptions = {}): Connection {
    if (db !== undefined && (typeof db !== 'string' || db === '')) {
      throw new ToolcribError('INVALID_PARAMS', 'The database must be the path of a file.', {
        hint: 'Leave it out for a database in memory.',
      });
    }
    const file = db === undefined || db === ':memory:' ? undefined : path.resolve(this.engine.root, db);
    const store: DatabaseStore = file ? new DatabaseFile(file) : brief ? NO_STORE : memoryStore();
    const connection: Connection = new GuestConnection(this.engine, {
      file,
      store,
      traceRows: !brief,
      isolated,
      onClose: async () => {
        await store.close?.();
        this.connections.delete(connection);
      },
    });
    this.connections.add(connection);
    return connection;
  }

  /** Runs one cell on a connection of its own. */
  async query(text: string, options: QueryOptions = {}): Promise<Outcome<QueryResult[]>> {
    if (typeof text !== 'string') throw new ToolcribError('INVALID_PARAMS', 'The SQL must be text.');
    const connection = this.connect({ db: options.db, brief: true });
    try {
      return await query(connection, [{ text }], options);
    } finally {
      await connection.close();
    }
  }

  /** Runs an event handler by hand, on the input's `db` or its own `database`. Nothing is saved. */
  async tryHandler(handler: Resolved, input: unknown, options: CallOptions): Promise<Outcome> {
    const { script } = await this.engine.runner.load(handler, options);
    // A saved case must not depend on the user's own data.
    const { db = options.scope ? undefined : databasesOf(script, this.engine.root)[0] } = fieldsOf(input);
    const connection = this.connect({ db: db as string | undefined, brief: true });
    try {
      return await connection.tryHandler(handler, input, options);
    } finally {
      await connection.close();
    }
  }

  /** The workspace's UDFs, from their text alone. */
  async functions(): Promise<FunctionInfo[]> {
    const { catalog, runner } = this.engine;
    return (await catalog.list())
      .filter((listed) => kindOf(listed).sqlFunction)
      .map((listed) => runner.programs.known(listed))
      .map((script) => ({
        name: script.name,
        description: script.description,
        parameters: parameterNames(script),
        location: { file: script.file, line: script.line, column: 1 },
      }));
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.connections].map((connection) => connection.close()));
  }
}
