import { STORAGE, type StoredItems } from './formats';
import { pastLimit } from './json-file';

/** Sets an item, removes one, or removes all. */
export type ItemChange = [key: string, value: unknown] | [key: string] | [];

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));
/** With its colon and its comma. */
const bytesOfItem = (key: string, value: unknown) => bytesOf(key) + bytesOf(value) + 2;

/** A copy of a script's items that takes changes, each in a time that does not grow with their number. */
export class Items {
  private record = Object.create(null) as Record<string, unknown>;
  /** Of their JSON text. */
  private bytes = 1;

  constructor(initial: StoredItems) {
    for (const entry of Object.entries(initial)) this.apply(entry);
  }

  /** Later changes show in it. */
  get all(): StoredItems {
    return this.record;
  }

  checkRoomFor(change: ItemChange): void {
    if (change.length === 2 && this.bytesAfter(change) > STORAGE.maxBytes!) throw pastLimit(STORAGE);
  }

  apply(change: ItemChange): void {
    this.bytes = this.bytesAfter(change);
    if (change.length === 2) this.record[change[0]] = change[1];
    else if (change.length === 1) delete this.record[change[0]];
    else this.record = Object.create(null) as Record<string, unknown>;
  }

  private bytesAfter(change: ItemChange): number {
    if (change.length === 0) return 1;
    const [key] = change;
    const freed = key in this.record ? bytesOfItem(key, this.record[key]) : 0;
    return this.bytes - freed + (change.length === 2 ? bytesOfItem(...change) : 0);
  }
}

export function withChange(items: StoredItems, change: ItemChange): StoredItems {
  if (change.length === 0) return {};
  if (change.length === 2) return { ...items, [change[0]]: change[1] };
  const { [change[0]]: _removed, ...rest } = items;
  return rest;
}
