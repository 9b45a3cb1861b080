import type { Observer } from '../../model/outcome';
import type { FileSuffix } from '../../protocol/sql-guest';
import type { Lock } from '../../store/lock';

export type DatabaseFiles = Map<FileSuffix, Uint8Array>;

/** Where the host keeps what a connection has committed, so that it outlives the guest. */
export interface DatabaseStore {
  /** Whether it is as it was at the last `read` or `write`. */
  isCurrent(): Promise<boolean>;
  read(): Promise<DatabaseFiles>;
  /** Absent where nothing needs to outlive the guest. */
  write?(bytes: Uint8Array): Promise<void>;
  /** Waits for the write lock, where there may be other writers. */
  lock?(observer: Observer, timeoutMs: number): Promise<Lock | undefined>;
  /** Keeps other programs from writing until `write`, `release` or the time is up. False where it cannot. */
  reserve?(forMs: number): Promise<boolean>;
  release?(): Promise<void>;
  /** After the last call has ended. */
  close?(): Promise<void>;
}

export function memoryStore(): DatabaseStore {
  const files: DatabaseFiles = new Map();
  return { ...NO_STORE, read: async () => new Map(files), write: async (bytes) => void files.set('', bytes) };
}

/** For a database in memory that serves one command, and ends with it. */
export const NO_STORE: DatabaseStore = { isCurrent: async () => true, read: async () => new Map() };
