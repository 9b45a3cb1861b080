// The process behind a DatabaseFile. It runs no SQL or code of the user's.
import { cancelled } from '../../base/errors';
import { Peer, type Handlers, type Message } from '../../protocol/rpc';
import type { DatabaseFileApi, DatabaseFileHostApi } from './database-file';
import type { FileAccess } from './database-store';
import { FileStore } from './file-store';
import { LockedFile } from './locked-file';
import { nativeSqlite } from './native-sqlite';
import { UnlockedFile } from './unlocked-file';

const file = process.argv[2]!;
const sqlite = nativeSqlite();
const access: FileAccess = sqlite ? new LockedFile(file, sqlite) : new UnlockedFile(file);
const store = new FileStore(file, access);

async function* piecesFromHost(): AsyncIterable<Uint8Array> {
  for (let piece; (piece = await host.call('nextPiece', {}));) yield piece;
}

const handlers: Handlers<DatabaseFileApi> = {
  isCurrent: () => store.isCurrent(),
  open: ({ mayBeOnDemand }) => store.open(mayBeOnDemand),
  piece: ({ index }) => store.piece(index),
  keepVersion: () => store.keepVersion(),
  write: () => store.write(piecesFromHost()),
  reserve: ({ forMs }) => access.reserve?.(forMs) ?? false,
  release: () => access.release?.(),
};
// The callback swallows the error of answering a host that has gone.
const host: Peer<DatabaseFileHostApi> = new Peer(
  (message) => process.send!(message, undefined, {}, () => undefined),
  handlers,
);
process.on('message', (message: Message) => host.receive(message));
// Ctrl+C reaches the whole process group. A save that has begun must finish, so this ends only on a disconnect.
process.on('SIGINT', () => undefined);
// A killed host's write lock is free at once. Without SQLite's locks, going on could collide with the next writer.
process.on('disconnect', () => {
  if (!sqlite) process.exit();
  host.close(cancelled());
  void access.release?.();
});
