import type { Connection, FunctionInfo } from './connection';

export interface ConnectOptions {
  /** Absolute, or relative to the workspace. It need not exist yet. Without it, the database is in memory. */
  db?: string;
}

/** The SQL side of a workspace. */
export interface SqlService {
  /** Starts nothing yet. The caller closes it; closing the workspace closes those that are left. */
  connect(options?: ConnectOptions): Connection;

  /** The workspace's UDFs, from their text alone. */
  functions(): Promise<FunctionInfo[]>;
}
