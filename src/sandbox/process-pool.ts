import os from 'node:os';
import { cancelled } from '../base/errors';
import { LIMITS, MIB } from '../base/limits';

/** What a process counts for at the least: it has file descriptors and kernel memory too. */
const LEAST_BYTES = LIMITS.leastChildMiB * MIB;
/** Starting is all computing, so more at once would only use up each other's time limits. */
const STARTS_AT_ONCE = Math.max(4, os.availableParallelism());
/** A key keeps its processes for its own queue, until another's request is this much older. */
const FAIRNESS_MS = 1000;
/** Counts of use stop here, and are halved after so many evictions, so that the past fades. */
const USES = { most: 15, halvedAfter: 32 };

export interface PooledProcess {
  /** Its memory when last measured. */
  readonly bytes: number;
  /** Settles once it is up or has failed. */
  readonly started: Promise<unknown>;
  /** Watches its work for a moment. True where that waits for something, rather than computing or ending. */
  isWaiting(): Promise<boolean>;
  retire(): Promise<void>;
}

export interface PoolRequest<T> {
  key: string;
  /** Whether an idle process will do. One that will not is retired. Without it, a new one is needed. */
  fits?: (item: T) => boolean;
  start(): Promise<T>;
  signal?: AbortSignal;
  /** Passes every bound. For work that a busy process waits for, which would otherwise wait for itself. */
  skipsQueue?: boolean;
}

/** A process, for one holder to use and then to release. */
export interface Lease<T> {
  item: T;
  release(isReusable: boolean): void;
}

interface Queued<T> extends PoolRequest<T> {
  since: number;
  resolve(lease: Lease<T> | Promise<Lease<T>>): void;
}

/** The processes and requests of one key. */
interface Group<T> {
  key: string;
  slots: Set<Slot<T>>;
  queue: Set<Queued<T>>;
  uses: number;
  /** Its work has been seen to wait, so each request is better off with a process of its own. */
  grows: boolean;
  isWatched: boolean;
}

interface Slot<T> {
  group: Group<T>;
  /** Absent while it is being started. */
  item?: T;
  /** What it counts for at the least. A new process is likely to become as large as the others of its key. */
  leastBytes: number;
  /** Absent while it is busy. */
  idleSince?: number;
}

const bytesOf = <T extends PooledProcess>({ item, leastBytes }: Slot<T>) =>
  Math.max(leastBytes, item?.bytes ?? 0);
const busyIn = <T>({ slots }: Group<T>) => [...slots].filter(({ idleSince }) => idleSince === undefined);
const queuedSince = <T>({ queue }: Group<T>) => queue.values().next().value?.since ?? Infinity;
const worthOf = <T>({ group }: Slot<T>) => group.uses / group.slots.size;

/** Processes that serve one request at a time, within a bound on their memory. Requests past it are queued. */
export class ProcessPool<T extends PooledProcess> {
  private readonly groups = new Map<string, Group<T>>();
  private readonly queued = new Set<Group<T>>();
  private readonly slots = new Set<Slot<T>>();
  /** The longest idle first. */
  private readonly idle: Slot<T>[] = [];
  private readonly retiring = new Set<Promise<void>>();
  private starting = 0;
  private evictions = 0;
  private timer: NodeJS.Timeout | undefined;
  private disposed = false;

  constructor(
    private readonly mostBytes: number,
    private readonly idleMs: number,
  ) {}

  async acquire(request: PoolRequest<T>): Promise<Lease<T>> {
    const { key, signal } = request;
    if (signal?.aborted || this.disposed) throw cancelled();
    const group = this.groups.get(key) ?? this.addGroup(key);
    group.uses = Math.min(group.uses + 1, USES.most);
    const warm = this.takeIdle(group, request);
    if (warm) return warm;
    if (!request.skipsQueue) return this.enqueue(group, request);
    return this.start(group, request, this.victimsFor(group) ?? []);
  }

  /** Retires the idle processes of these keys. */
  async retireWhere(matches: (key: string) => boolean): Promise<void> {
    for (const slot of this.idle.filter(({ group }) => matches(group.key))) void this.remove(slot);
    this.forgetEmpty(({ key }) => matches(key));
    this.serveAll();
    await Promise.all(this.retiring);
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    clearTimeout(this.timer);
    for (const { queue } of this.queued)
      for (const request of queue) request.resolve(Promise.reject(cancelled()));
    await this.retireWhere(() => true);
  }

  private addGroup(key: string): Group<T> {
    const group: Group<T> = {
      key,
      slots: new Set(),
      queue: new Set(),
      uses: 0,
      grows: false,
      isWatched: false,
    };
    this.groups.set(key, group);
    return group;
  }

  private forgetEmpty(matches: (group: Group<T>) => boolean): void {
    for (const group of this.groups.values())
      if (group.slots.size + group.queue.size === 0 && matches(group)) this.groups.delete(group.key);
  }

  private enqueue(group: Group<T>, request: PoolRequest<T>): Promise<Lease<T>> {
    return new Promise((resolve) => {
      const cancel = () => queued.resolve(Promise.reject(cancelled()));
      const queued: Queued<T> = {
        ...request,
        since: performance.now(),
        resolve: (lease) => {
          request.signal?.removeEventListener('abort', cancel);
          group.queue.delete(queued);
          if (group.queue.size === 0) this.queued.delete(group);
          resolve(lease);
        },
      };
      request.signal?.addEventListener('abort', cancel);
      if (group.queue.size === 0) group.grows = false;
      group.queue.add(queued);
      this.queued.add(group);
      if (group.queue.size === 1) this.serve(group);
    });
  }

  private serveAll(): void {
    for (const group of [...this.queued].sort((a, b) => queuedSince(a) - queuedSince(b))) this.serve(group);
  }

  private serve(group: Group<T>): void {
    for (const request of group.queue) {
      // Leaving idle processes to later requests is what makes a group as large as its demand.
      const warm = group.grows && this.victimsFor(group) ? undefined : this.takeIdle(group, request);
      if (warm) {
        request.resolve(warm);
        continue;
      }
      if (!group.grows && busyIn(group).length >= LIMITS.childrenPerScript) return void this.watch(group);
      const victims = this.starting < STARTS_AT_ONCE && this.victimsFor(group);
      if (!victims) return;
      request.resolve(this.start(group, request, victims));
    }
  }

  /** Work that is quick, or that computes, would gain nothing from more processes. */
  private async watch(group: Group<T>): Promise<void> {
    const item = busyIn(group)[0]?.item;
    if (group.isWatched || !item) return;
    group.isWatched = true;
    group.grows = await item.isWaiting();
    group.isWatched = false;
    this.serve(group);
  }

  private takeIdle(group: Group<T>, { fits }: PoolRequest<T>): Lease<T> | undefined {
    while (fits) {
      const slot = this.idle.findLast((one) => one.group === group);
      if (!slot) break;
      if (fits(slot.item!)) return this.lease(slot);
      void this.remove(slot);
    }
    return undefined;
  }

  private async start(group: Group<T>, request: PoolRequest<T>, victims: Slot<T>[]): Promise<Lease<T>> {
    const slot: Slot<T> = { group, leastBytes: this.expectedBytesOf(group) };
    for (const slots of [this.slots, group.slots]) slots.add(slot);
    const endStart = () => {
      this.starting--;
      this.serveAll();
    };
    this.starting++;
    try {
      await Promise.all(victims.map((victim) => this.evict(victim)));
      slot.item = await request.start();
    } catch (error) {
      void this.remove(slot);
      endStart();
      throw error;
    }
    void slot.item.started.then(endStart);
    return this.lease(slot);
  }

  private lease(slot: Slot<T>): Lease<T> {
    this.unlistIdle(slot);
    return { item: slot.item!, release: (isReusable) => this.release(slot, isReusable) };
  }

  private release(slot: Slot<T>, isReusable: boolean): void {
    if (isReusable && !this.disposed) {
      slot.leastBytes = LEAST_BYTES;
      slot.idleSince = performance.now();
      this.idle.push(slot);
      this.timer ??= setTimeout(() => this.expire(), this.idleMs).unref();
    } else void this.remove(slot);
    // Processes grow, and some were started past the bound.
    while (this.freeBytes() < 0 && this.idle.length > 0 && this.slots.size > 1)
      void this.evict(this.leastWorthFirst()[0]!);
    if (this.queued.size > 0) this.serveAll();
  }

  private freeBytes(): number {
    let free = this.mostBytes;
    for (const slot of this.slots) free -= bytesOf(slot);
    return free;
  }

  private expectedBytesOf({ slots }: Group<T>): number {
    return Math.max(LEAST_BYTES, ...[...slots].map(({ item }) => item?.bytes ?? 0));
  }

  /** Among equals the latest used, which is the last to be needed again where keys come in turn. */
  private leastWorthFirst(): Slot<T>[] {
    return this.idle.toReversed().sort((a, b) => worthOf(a) - worthOf(b));
  }

  /** The idle processes that must end for this group to have one more. Undefined where they would not be enough. */
  private victimsFor(group: Group<T>): Slot<T>[] | undefined {
    let missing = this.expectedBytesOf(group) - this.freeBytes();
    const victims: Slot<T>[] = [];
    const since = Math.min(queuedSince(group), performance.now());
    const needsNew = !group.queue.values().next().value?.fits;
    for (const slot of missing > 0 ? this.leastWorthFirst() : []) {
      if (slot.group === group ? !needsNew : queuedSince(slot.group) < since + FAIRNESS_MS) continue;
      victims.push(slot);
      if ((missing -= bytesOf(slot)) <= 0) break;
    }
    // One process may be larger than the whole bound.
    return missing <= 0 || victims.length === this.slots.size ? victims : undefined;
  }

  private evict(slot: Slot<T>): Promise<void> {
    if (++this.evictions % USES.halvedAfter === 0) {
      for (const group of this.groups.values()) group.uses >>= 1;
      this.forgetEmpty(({ uses }) => uses === 0);
    }
    return this.remove(slot);
  }

  private async remove(slot: Slot<T>): Promise<void> {
    this.unlistIdle(slot);
    for (const slots of [this.slots, slot.group.slots]) slots.delete(slot);
    if (!slot.item) return;
    const done = slot.item.retire();
    this.retiring.add(done);
    await done.finally(() => this.retiring.delete(done));
  }

  private unlistIdle(slot: Slot<T>): void {
    if (slot.idleSince !== undefined) this.idle.splice(this.idle.lastIndexOf(slot), 1);
    slot.idleSince = undefined;
  }

  private expire(): void {
    const deadline = performance.now() - this.idleMs;
    while (this.idle[0] && this.idle[0].idleSince! <= deadline) void this.remove(this.idle[0]);
    this.forgetEmpty(() => true);
    const next = this.idle[0];
    this.timer = next && setTimeout(() => this.expire(), next.idleSince! - deadline).unref();
    this.serveAll();
  }
}
