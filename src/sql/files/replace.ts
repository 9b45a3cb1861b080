import fs from 'node:fs';
import path from 'node:path';
import { replaceFile } from '../../store/disk';
import type { Pieces } from './database-store';
import { stampOf, type Stamp } from './stamp';

/** Makes a rename or a removal in the folder last through a loss of power. */
export async function syncFolderOf(file: string): Promise<void> {
  // Windows, and some network file systems, cannot sync a folder.
  const folder = await fs.promises.open(path.dirname(file), 'r').catch(() => undefined);
  await folder?.sync().catch(() => undefined);
  await folder?.close();
}

/** Whether a new file can stand in for this one. Only root may give a file away, or to a group that it is not in. */
export function canReplace({ nlink, uid, gid }: fs.Stats): boolean {
  const user = process.geteuid?.();
  return nlink === 1 && (!user || (uid === user && process.getgroups!().includes(gid)));
}

/** Writes and syncs a new file with the owner and permissions of `like`. */
async function writeLike(file: string, pieces: Pieces, like?: fs.Stats): Promise<void> {
  const handle = await fs.promises.open(file, 'wx', like ? 0o600 : 0o644);
  try {
    await fs.promises.writeFile(handle, pieces);
    if (like) {
      // Only root may give a file away; a member of its group may keep the group.
      await handle.chown(like.uid, like.gid).catch(() => handle.chown(-1, like.gid).catch(() => undefined));
      await handle.chmod(like.mode & 0o7777).catch(() => undefined);
    }
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Atomic and durable. The caller holds the file's lock. */
export async function replaceByRename(
  file: string,
  pieces: Pieces,
  old: fs.Stats | undefined,
  lastCheck: () => unknown,
): Promise<Stamp | undefined> {
  const draft = path.join(path.dirname(file), `.${path.basename(file)}.toolcrib-draft`);
  await fs.promises.rm(draft, { force: true }).catch(() => undefined);
  await replaceFile(file, () => writeLike(draft, pieces, old), { draft, check: lastCheck });
  const stamp = stampOf(file);
  await syncFolderOf(file);
  return stamp;
}
