import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { systemCodeOf } from '../base/errors';
import { makePrivateFolder, namesIn } from './disk';
import { ageOf, isOwnerAlive, newOwnerTag } from './owner';

// A lock is a folder with one entry, named for its holder. Lock libraries can only wait for a dead holder's lock
// to grow old, and two waiters may then both break it. Here the name tells at once that the holder is gone, and
// removing that very name can never harm a later holder.

const HEARTBEAT_MS = 1000;
const UNKNOWN_HOLDER_MS = 10_000;
// A live process that sends no heartbeat for this long is another one, which has reused the holder's id.
const SILENT_HOLDER_MS = 60_000;

export interface Lock {
  release(): void;
}

function removeLock(lock: string, holder?: string): void {
  try {
    if (holder) fs.rmSync(path.join(lock, holder), { recursive: true, force: true });
    fs.rmdirSync(lock);
  } catch {
    // The next holder has already taken it, or another waiter has removed it.
  }
}

function isAbandoned(lock: string, holder: string): boolean {
  const alive = isOwnerAlive(holder);
  return alive === false || ageOf(path.join(lock, holder)) > (alive ? SILENT_HOLDER_MS : UNKNOWN_HOLDER_MS);
}

/** Takes the lock at this path if nobody holds it. */
export function tryLock(lock: string): Lock | undefined {
  const [holder] = namesIn(lock);
  if (holder && !isAbandoned(lock, holder)) return undefined;
  removeLock(lock, holder);

  const tag = newOwnerTag();
  const claim = `${lock}.${tag}`;
  makePrivateFolder(path.join(claim, tag));
  try {
    fs.renameSync(claim, lock);
  } catch (error) {
    removeLock(claim, tag);
    const taken = process.platform === 'win32' ? ['EPERM', 'EEXIST'] : ['ENOTEMPTY', 'EEXIST'];
    if (taken.includes(systemCodeOf(error) ?? '')) return undefined;
    throw error;
  }

  const beat = () => fs.utimes(path.join(lock, tag), new Date(), new Date(), () => {});
  const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  return {
    release() {
      clearInterval(heartbeat);
      removeLock(lock, tag);
    },
  };
}

type WaitOptions = { signal?: AbortSignal; onWait?: () => void };

/** Waits for the lock for as long as a living process holds it. */
export async function acquireLock(lock: string, { signal, onWait }: WaitOptions = {}): Promise<Lock> {
  for (let attempt = 0; ; attempt++) {
    signal?.throwIfAborted();
    const held = tryLock(lock);
    if (held) return held;
    if (attempt === 0) onWait?.();
    await delay(Math.min(2 ** attempt, 50) * (0.5 + Math.random()), undefined, { signal });
  }
}

export async function withLock<T>(lock: string, options: WaitOptions, work: () => Promise<T>): Promise<T> {
  const held = await acquireLock(lock, options);
  return work().finally(() => held.release());
}
