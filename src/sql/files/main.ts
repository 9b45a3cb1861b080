// The process behind a DatabaseFile. It runs no SQL or code of the user's.
import { ToolcribError } from '../../protocol/errors';
import type { FileReply, FileRequest } from './database-file';
import { LockedFile } from './locked-file';
import { nativeSqlite } from './native-sqlite';
import { UnlockedFile } from './unlocked-file';

const file = process.argv[2]!;
const sqlite = nativeSqlite();
const keeper = sqlite ? new LockedFile(file, sqlite) : new UnlockedFile(file);

async function answer(request: FileRequest): Promise<FileReply> {
  try {
    return {
      value: await (request.method === 'write' ? keeper.write(request.bytes) : keeper[request.method]()),
    };
  } catch (error) {
    return { error: ToolcribError.from(error).toJSON() };
  }
}

// Ctrl+C reaches the whole process group, and a save that has begun is finished. This ends when the host lets go.
process.on('SIGINT', () => undefined);
// A killed host's turn to write passes on at once, and without SQLite's locks nothing else keeps writers apart.
if (!sqlite) process.on('disconnect', () => process.exit());
process.on('message', (request: FileRequest) => {
  void answer(request).then((reply) => process.send!(reply, undefined, {}, () => undefined));
});
