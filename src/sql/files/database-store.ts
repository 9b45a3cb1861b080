import type { Observer } from '../../model/outcome';
import type { FileSuffix } from '../../protocol/sql-guest';
import type { Lock } from '../../store/lock';

export type DatabaseFiles = Map<FileSuffix, Uint8Array>;
/** A whole database, in order. Each but the last has `PIECE_BYTES`. */
export type Pieces = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** One version of a database. */
export interface Opened {
  size: number;
  /** Its pieces stay in the file until they are asked for, and are lost once that changes. */
  isOnDemand?: boolean;
  /** The `-wal` and `-journal` that decide what it holds. */
  beside?: DatabaseFiles;
}

/** Where the host keeps what a connection has committed, so that it outlives the guest. */
export interface DatabaseStore {
  /** Whether it is as it was at the last `open` or `write`. */
  isCurrent(): Promise<boolean>;
  /** About how large it is, without opening it. */
  size(): number;
  /** What was opened on demand cannot be written. */
  open(mayBeOnDemand: boolean): Promise<Opened>;
  /** Of the version last opened, and never of another. Unless that is on demand, ask once for each, from the last. */
  piece(index: number): Promise<Uint8Array>;
  /** Copies what was opened on demand, so that its pieces outlast a change of the file. */
  keepVersion?(): Promise<void>;
  /** Whole or not at all. Absent where nothing needs to outlive the guest. */
  write?(pieces: Pieces): Promise<void>;
  /** Waits for the write lock, where there may be other writers. */
  lock?(observer: Observer, timeoutMs: number): Promise<Lock | undefined>;
  /** Keeps other programs from writing until `write`, `release` or the time is up. False where it cannot. */
  reserve?(forMs: number): Promise<boolean>;
  release?(): Promise<void>;
  /** After the last call has ended. */
  close?(): Promise<void>;
}

/** One way to read and save a file whole: with SQLite's locks or without. */
export interface FileAccess extends Pick<DatabaseStore, 'isCurrent' | 'reserve' | 'release'> {
  read(): Promise<DatabaseFiles>;
  write(pieces: Pieces): Promise<void>;
  /** Whether another program is in the middle of a write. Absent where there is no telling. */
  isBeingWritten?(): Promise<boolean>;
}

export async function listPieces(pieces: Pieces): Promise<Uint8Array[]> {
  const all = [];
  for await (const piece of pieces) all.push(piece);
  return all;
}

export function memoryStore(): DatabaseStore {
  let kept: Uint8Array[] = [];
  const size = () => kept.reduce((sum, { length }) => sum + length, 0);
  return {
    isCurrent: async () => true,
    size,
    open: async () => ({ size: size() }),
    piece: async (index) => kept[index]!,
    write: async (pieces) => void (kept = await listPieces(pieces)),
  };
}

/** For a database in memory that serves one command, and ends with it. */
export const NO_STORE: DatabaseStore = { ...memoryStore(), write: undefined };
