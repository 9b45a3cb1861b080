import fs from 'node:fs/promises';
import path from 'node:path';
import { systemCodeOf } from '../../base/errors';
import { checkNames, checkSize, notAFile, type Entry, type SessionFiles } from './files';

const { O_CREAT, O_DIRECTORY, O_NOFOLLOW = 0, O_NONBLOCK = 0, O_RDONLY, O_WRONLY } = fs.constants;

async function entryAt(file: string, name: string): Promise<Entry | undefined> {
  const stats = await fs.lstat(file).catch(() => undefined);
  const kind = stats?.isFile() ? 'file' : stats?.isDirectory() ? 'folder' : 'other';
  const link = stats?.isSymbolicLink() && { isLink: true as const };
  return stats && { name, kind, ...link, size: stats.size, modifiedAt: stats.mtimeMs };
}

/** The folder of a session on this machine. Its programs may plant links to the user's files, so none is followed. */
export class FilesOnDisk implements SessionFiles {
  constructor(private readonly root: string) {}

  list(names: readonly string[]): Promise<Entry[]> {
    return this.within(names, async (folder) => {
      const entries = (await fs.readdir(folder)).map((name) => entryAt(path.join(folder, name), name));
      return (await Promise.all(entries)).flatMap((entry) => entry ?? []);
    });
  }

  stat(names: readonly string[]): Promise<Entry | undefined> {
    if (names.length === 0) return entryAt(this.root, '');
    return this.at(names, (file) => entryAt(file, names.at(-1)!)).catch(() => undefined);
  }

  read(names: readonly string[]): Promise<Uint8Array> {
    return this.opened(names, O_RDONLY, (handle) => handle.readFile());
  }

  async write(names: readonly string[], bytes: Uint8Array): Promise<void> {
    checkSize(names, bytes.length);
    await this.opened(names, O_WRONLY | O_CREAT, async (handle) => {
      await handle.writeFile(bytes);
      await handle.truncate(bytes.length);
    });
  }

  makeFolder(names: readonly string[]): Promise<void> {
    return this.at(names, (folder) => fs.mkdir(folder));
  }

  /** With all that is in it. The top folder is only emptied. */
  async remove(names: readonly string[]): Promise<void> {
    const entry = await this.stat(names);
    if (entry?.kind !== 'folder') return entry && this.at(names, (file) => fs.unlink(file));
    for (const { name } of await this.list(names)) await this.remove([...names, name]);
    if (names.length > 0) await this.at(names, (folder) => fs.rmdir(folder));
  }

  async move(from: readonly string[], to: readonly string[]): Promise<void> {
    if (from.length === 0 || to.length === 0) throw notAFile([]);
    await this.at(from, (source) => this.at(to, (target) => fs.rename(source, target)));
  }

  private opened<T>(
    names: readonly string[],
    flags: number,
    work: (handle: fs.FileHandle) => Promise<T>,
  ): Promise<T> {
    return this.at(names, async (file) => {
      const handle = await fs.open(file, flags | O_NOFOLLOW | O_NONBLOCK);
      try {
        const stats = await handle.stat();
        if (!stats.isFile()) throw notAFile(names);
        checkSize(names, stats.size);
        return await work(handle);
      } finally {
        await handle.close();
      }
    }).catch((error: unknown) => {
      throw ['ELOOP', 'ENOTDIR', 'ENXIO', 'EISDIR'].includes(systemCodeOf(error) ?? '')
        ? notAFile(names)
        : error;
    });
  }

  private async at<T>(names: readonly string[], work: (file: string) => Promise<T>): Promise<T> {
    checkNames(names);
    return this.within(names.slice(0, -1), (folder) => work(path.join(folder, names.at(-1) ?? '')));
  }

  /** On Linux each step starts at an open folder, so swapping one for a link meanwhile leads nowhere. */
  private async within<T>(
    names: readonly string[],
    work: (folder: string) => Promise<T>,
    from = this.root,
  ): Promise<T> {
    checkNames(names);
    const [name, ...rest] = names;
    if (name === undefined) return work(from);
    const next = path.join(from, name);
    if (process.platform !== 'linux') {
      if (!(await fs.lstat(next)).isDirectory()) throw notAFile(names);
      return this.within(rest, work, next);
    }
    const handle = await fs.open(next, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    return this.within(rest, work, `/proc/self/fd/${handle.fd}`).finally(() => handle.close());
  }
}
