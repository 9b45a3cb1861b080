// The process behind a DatabaseFile. It runs no SQL or code of the user's.
import { ToolcribError } from '../../base/errors';
import type { FileReply, FileRequest } from './database-file';
import type { DatabaseStore } from './database-store';
import { LockedFile } from './locked-file';
import { nativeSqlite } from './native-sqlite';
import { UnlockedFile } from './unlocked-file';

const file = process.argv[2]!;
const sqlite = nativeSqlite();
const keeper: DatabaseStore = sqlite ? new LockedFile(file, sqlite) : new UnlockedFile(file);

async function answer(request: FileRequest): Promise<FileReply> {
  try {
    if (request.method === 'write') return { value: await keeper.write?.(request.bytes) };
    if (request.method === 'reserve') return { value: (await keeper.reserve?.(request.forMs)) ?? false };
    return { value: await keeper[request.method]?.() };
  } catch (error) {
    return { error: ToolcribError.from(error).toJSON() };
  }
}

// Ctrl+C reaches the whole process group, and a save that has begun is finished. This ends when the host lets go.
process.on('SIGINT', () => undefined);
// A killed host's turn to write passes on at once, and without SQLite's locks nothing else keeps writers apart.
process.on('disconnect', () => (sqlite ? void keeper.release?.() : process.exit()));
process.on('message', (request: FileRequest) => {
  void answer(request).then((reply) => process.send!(reply, undefined, {}, () => undefined));
});
