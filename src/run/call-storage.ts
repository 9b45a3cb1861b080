import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ToolcribError } from '../base/errors';
import type { StoredItems } from '../store/formats';
import type { ItemStore } from '../store/item-store';
import { Items, withChange, type ItemChange } from '../store/items';
import { acquireLock, type Lock } from '../store/lock';

// A script that computes for long after a read must not hold up the others for all of that time.
const TURN_WAIT_MS = 2000;

/** A script's storage as one call sees it. Without a key, an operation concerns every item. */
export interface CallStorage {
  /** Reads without counting as a read that a later write may rest on. */
  peek(): Promise<StoredItems>;
  read(key?: string): Promise<StoredItems>;
  write(change: ItemChange): Promise<void>;
  /** The script has yielded. */
  endTurn?(): void;
  /** The call is over. Never rejects. */
  end?(): Promise<void>;
}

/** For a dry run. */
export function throwawayCopyOf(store: ItemStore): CallStorage {
  let items: Items | undefined;
  const read = async () => items?.all ?? store.get();
  return {
    peek: read,
    read,
    async write(change) {
      items ??= new Items(store.get());
      items.checkRoomFor(change);
      items.apply(change);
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
  private writes = 0;

  constructor(private readonly store: ItemStore) {}

  async peek(): Promise<StoredItems> {
    await this.acquire();
    return this.store.get();
  }

  async read(key?: string): Promise<StoredItems> {
    const items = await this.peek();
    if (key === undefined) this.seen.clear();
    this.seen.set(key, key === undefined ? { ...items } : { [key]: itemOf(items, key) });
    return items;
  }

  async write(change: ItemChange): Promise<void> {
    await this.acquire();
    const [key] = change;
    const check = (old: StoredItems) => {
      for (const name of key === undefined ? Object.keys(old) : [key]) {
        const seen = this.seenWith(name);
        if (seen && !isDeepStrictEqual(itemOf(seen, name), itemOf(old, name))) throw conflictOn(name);
      }
    };
    await this.store.apply(change, check, this.writes++ > 0);
    if (key === undefined) this.seen.clear();
    else if (this.seenWith(key)) this.seen.set(key, withChange({}, change));
  }

  endTurn(): void {
    void this.lock?.then((lock) => lock?.release());
    this.lock = undefined;
  }

  async end(): Promise<void> {
    this.endTurn();
    // A journal that stays is still read, and the next call that writes folds it.
    if (this.writes > 0) await this.store.fold(AbortSignal.timeout(TURN_WAIT_MS)).catch(() => undefined);
  }

  private seenWith(key: string): StoredItems | undefined {
    return this.seen.get(key) ?? this.seen.get(undefined);
  }

  private async acquire(): Promise<void> {
    const name = path.join(this.store.folder, 'storage-turn.lock');
    this.lock ??= acquireLock(name, { signal: AbortSignal.timeout(TURN_WAIT_MS) }).catch(() => undefined);
    await this.lock;
  }
}

export function itemOf(items: StoredItems, key: string): unknown {
  return Object.hasOwn(items, key) ? items[key] : undefined;
}
