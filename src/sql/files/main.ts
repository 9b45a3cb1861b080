// The process behind a DatabaseFile. It runs no SQL or code of the user's.
import { Peer, type Handlers, type Message } from '../../protocol/rpc';
import type { DatabaseFileApi } from './database-file';
import type { DatabaseStore } from './database-store';
import { LockedFile } from './locked-file';
import { nativeSqlite } from './native-sqlite';
import { UnlockedFile } from './unlocked-file';

const file = process.argv[2]!;
const sqlite = nativeSqlite();
const store: DatabaseStore = sqlite ? new LockedFile(file, sqlite) : new UnlockedFile(file);

const handlers: Handlers<DatabaseFileApi> = {
  isCurrent: () => store.isCurrent(),
  read: () => store.read(),
  write: ({ bytes }) => store.write?.(bytes),
  reserve: ({ forMs }) => store.reserve?.(forMs) ?? false,
  release: () => store.release?.(),
};
// The callback swallows the error of answering a host that has gone.
const host = new Peer((message) => process.send!(message, undefined, {}, () => undefined), handlers);
process.on('message', (message: Message) => host.receive(message));
// Ctrl+C reaches the whole process group. A save that has begun must finish, so this ends only on a disconnect.
process.on('SIGINT', () => undefined);
// A killed host's write lock is free at once. Without SQLite's locks, going on could collide with the next writer.
process.on('disconnect', () => (sqlite ? void store.release?.() : process.exit()));
