import { isRecord } from '../../base/json';

export interface NativeConnection {
  exec(sql: string): void;
  prepare(sql: string): { get(): Record<string, unknown> | undefined };
  close(): void;
}

/** The part of `node:sqlite` that is used here. */
export interface NativeSqlite {
  DatabaseSync: new (file: string) => NativeConnection;
  backup(
    source: NativeConnection,
    file: string,
    options: { rate: number; progress?(): void },
  ): Promise<number>;
}

/** https://sqlite.org/rescode.html */
export const RESULT = { ok: 0, busy: 5, readOnly: 8, corrupt: 11, full: 13, protocol: 15, notADatabase: 26 };
const IOERR_SHMSIZE = 4874;

/** Undefined before Node 22.16. */
export function nativeSqlite(): NativeSqlite | undefined {
  const sqlite: unknown = process.getBuiltinModule?.('node:sqlite');
  return isRecord(sqlite) && 'backup' in sqlite ? (sqlite as unknown as NativeSqlite) : undefined;
}

const extendedCodeOf = (thrown: unknown) => (thrown as { errcode?: unknown } | undefined)?.errcode;

/** SQLite's primary result code, if the error is SQLite's. */
export function resultCodeOf(thrown: unknown): number | undefined {
  const code = extendedCodeOf(thrown);
  return typeof code === 'number' ? code & 0xff : undefined;
}

/** `backup` reports a lock that it cannot get as "not an error". */
export function isBusy(thrown: unknown): boolean {
  return [RESULT.ok, RESULT.busy, RESULT.protocol].includes(resultCodeOf(thrown) ?? -1);
}

/** SQLITE_IOERR_SHMSIZE is how a full disk shows when a WAL's index is made. */
export function isFull(thrown: unknown): boolean {
  return resultCodeOf(thrown) === RESULT.full || extendedCodeOf(thrown) === IOERR_SHMSIZE;
}

export function pragma(connection: NativeConnection, text: string): unknown {
  return Object.values(connection.prepare(`pragma ${text}`).get() ?? {})[0];
}
