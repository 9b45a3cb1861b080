import fs from 'node:fs';
import path from 'node:path';
import { callBack, patch, type AnyFunction } from './patch';

/** Calls on a file descriptor that Node's permission model disables, and the call on a path that does the same. */
const BY_PATH = { fchmod: 'chmod', fchown: 'chown', futimes: 'utimes' } as const;

const absolute = (file: unknown) => (typeof file === 'string' ? path.resolve(file) : file) as fs.PathLike;

/** Common packages (write-file-atomic, fs-extra) need `fsync`, `fchmod` and their kin to work. */
export function restoreFileCalls(): void {
  const paths = trackOpenFiles();
  const methods = fs as unknown as Record<string, AnyFunction>;

  for (const [name, byPath] of Object.entries(BY_PATH)) {
    for (const suffix of ['', 'Sync']) {
      patch(fs, name + suffix, (original) => (fd, ...rest) => {
        const file = paths.get(fd);
        return file ? methods[byPath + suffix]!(file, ...rest) : original(fd, ...rest);
      });
    }
  }

  for (const name of ['fsync', 'fdatasync']) {
    // A file handle may still sync. Nothing can do so synchronously, and the data is with the kernel either way.
    patch(fs, `${name}Sync`, () => (fd) => void fs.fstatSync(fd as number));
    patch(fs, name, () => (...args) => {
      void syncByHandle(paths.get(args[0])).then(() => callBack(args, null));
    });
  }

  patch(fs.promises, 'open', (original) => async (file, ...rest) => {
    const handle = (await original(file, ...rest)) as fs.promises.FileHandle;
    const where = absolute(file);
    paths.set(handle.fd, where);
    handle.chmod = (mode) => fs.promises.chmod(where, mode);
    handle.chown = (uid, gid) => fs.promises.chown(where, uid, gid);
    return handle;
  });
}

async function syncByHandle(file: fs.PathLike | undefined): Promise<void> {
  const handle = file && (await fs.promises.open(file).catch(() => undefined));
  if (handle) await Promise.allSettled([handle.sync()]).then(() => handle.close());
}

/** The path of each descriptor. An entry is overwritten when its number is used again. */
function trackOpenFiles(): Map<unknown, fs.PathLike> {
  const paths = new Map<unknown, fs.PathLike>();
  patch(fs, 'openSync', (original) => (file, ...rest) => {
    const fd = original(file, ...rest);
    paths.set(fd, absolute(file));
    return fd;
  });
  patch(fs, 'open', (original) => (file, ...rest) => {
    const callback = rest.at(-1);
    if (typeof callback !== 'function') return original(file, ...rest);
    return original(file, ...rest.slice(0, -1), (error: unknown, fd: unknown) => {
      if (!error) paths.set(fd, absolute(file));
      callback(error, fd);
    });
  });
  return paths;
}
