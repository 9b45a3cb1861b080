import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ToolcribError } from '../base/errors';
import { tooLarge } from '../protocol/frames';
import { LIMITS } from '../base/limits';
import type { StoredItems } from '../store/formats';
import type { JsonFile } from '../store/json-file';
import { acquireLock, type Lock } from '../store/lock';

// A script that computes for long after a read must not hold up the others for all of that time.
const TURN_WAIT_MS = 2000;

/** A script's storage as one call sees it. Without a key, an operation concerns every item. */
export interface CallStorage {
  /** Reads without counting as a read that a later write may rest on. */
  peek(): Promise<StoredItems>;
  read(key?: string): Promise<StoredItems>;
  write(change: (old: StoredItems) => StoredItems, key?: string): Promise<void>;
  /** The script has yielded or ended. */
  endTurn?(): void;
}

/** For a dry run. */
export function throwawayCopyOf(file: JsonFile<StoredItems>): CallStorage {
  let items: StoredItems | undefined;
  const read = async () => items ?? file.get();
  return {
    peek: read,
    read,
    async write(change) {
      const next = change(items ?? file.get());
      const bytes = Buffer.byteLength(JSON.stringify(next));
      if (bytes > LIMITS.storageBytes) throw tooLarge('The storage', bytes, LIMITS.storageBytes);
      items = next;
    },
  };
}

function conflictOn(key: string): ToolcribError {
  return new ToolcribError(
    'DATABASE_BUSY',
    `Another call changed the stored item "${key}" after this call read it, so this change was not stored.`,
    { hint: 'Run it again, or have the script read the item again just before it writes it.' },
  );
}

/**
 * Loses no update: a write over a change that the call has not seen fails. The lock is held only until the script
 * yields, so a read and a write in a row succeed, and a call that awaits something holds up no other.
 */
export class SharedStorage implements CallStorage {
  /** The items as they were when this call last read or wrote each key that it has read. */
  private readonly seen = new Map<string | undefined, StoredItems>();
  private lock: Promise<Lock | undefined> | undefined;

  constructor(private readonly file: JsonFile<StoredItems>) {}

  async peek(): Promise<StoredItems> {
    await this.acquire();
    return this.file.get();
  }

  async read(key?: string): Promise<StoredItems> {
    const items = await this.peek();
    if (key === undefined) this.seen.clear();
    this.see(items, key);
    return items;
  }

  async write(change: (old: StoredItems) => StoredItems, key?: string): Promise<void> {
    await this.acquire();
    let written!: StoredItems;
    await this.file.update((old) => {
      for (const name of key === undefined ? Object.keys(old) : [key]) {
        const seen = this.seenWith(name);
        if (seen && !isDeepStrictEqual(itemOf(seen, name), itemOf(old, name))) throw conflictOn(name);
      }
      return (written = change(old));
    });
    if (key === undefined) this.seen.clear();
    else if (this.seenWith(key)) this.see(written, key);
  }

  endTurn(): void {
    void this.lock?.then((lock) => lock?.release());
    this.lock = undefined;
  }

  private seenWith(key: string): StoredItems | undefined {
    return this.seen.get(key) ?? this.seen.get(undefined);
  }

  private see(items: StoredItems, key?: string): void {
    this.seen.set(key, key === undefined ? items : { [key]: itemOf(items, key) });
  }

  private async acquire(): Promise<void> {
    const name = path.join(path.dirname(this.file.file), 'storage-turn.lock');
    this.lock ??= acquireLock(name, { signal: AbortSignal.timeout(TURN_WAIT_MS) }).catch(() => undefined);
    await this.lock;
  }
}

export function itemOf(items: StoredItems, key: string): unknown {
  return Object.hasOwn(items, key) ? items[key] : undefined;
}
