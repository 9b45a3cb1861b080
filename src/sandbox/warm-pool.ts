export interface Retirable {
  retire(): Promise<void>;
}

interface Waiting<T> {
  key: string;
  item: T;
  since: number;
}

/** Idle children, at most `capacity` of them and none for longer than `idleMs`. The longest idle goes first. */
export class WarmPool<T extends Retirable> {
  private readonly waiting: Waiting<T>[] = [];
  private readonly retiring = new Set<Promise<void>>();
  private timer: NodeJS.Timeout | undefined;
  private disposed = false;

  constructor(
    private readonly capacity: number,
    private readonly idleMs: number,
  ) {}

  has(key: string): boolean {
    return this.waiting.some((waiting) => waiting.key === key);
  }

  /** Takes out the most recently used item under `key` that `isFresh`, and retires those that are not. */
  take(key: string, isFresh: (item: T) => boolean): T | undefined {
    for (;;) {
      const index = this.waiting.findLastIndex((waiting) => waiting.key === key);
      if (index < 0) return undefined;
      const { item } = this.waiting.splice(index, 1)[0]!;
      if (isFresh(item)) return item;
      this.retire(item);
    }
  }

  put(key: string, item: T): void {
    if (this.disposed) return this.retire(item);
    this.waiting.push({ key, item, since: performance.now() });
    if (this.waiting.length > this.capacity) this.retire(this.waiting.shift()!.item);
    this.timer ??= setTimeout(() => this.expire(), this.idleMs).unref();
  }

  private retire(item: T): void {
    const done: Promise<void> = item.retire().finally(() => this.retiring.delete(done));
    this.retiring.add(done);
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    clearTimeout(this.timer);
    for (const { item } of this.waiting.splice(0)) this.retire(item);
    await Promise.all(this.retiring);
  }

  private expire(): void {
    const deadline = performance.now() - this.idleMs;
    while (this.waiting[0] && this.waiting[0].since <= deadline) this.retire(this.waiting.shift()!.item);
    const next = this.waiting[0];
    this.timer = next && setTimeout(() => this.expire(), next.since - deadline).unref();
  }
}
