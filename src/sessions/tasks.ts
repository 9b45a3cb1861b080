import { cancelled } from '../base/errors';

/** Work under way, which its owner can cancel and wait for. */
export class Tasks {
  private readonly running = new Map<AbortController, Promise<unknown>>();

  get idle(): boolean {
    return this.running.size === 0;
  }

  async run<T>(outer: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (outer?.aborted) throw cancelled();
    const stop = new AbortController();
    const abort = () => stop.abort(cancelled());
    outer?.addEventListener('abort', abort);
    const task = work(stop.signal);
    this.running.set(stop, task);
    try {
      return await task;
    } finally {
      outer?.removeEventListener('abort', abort);
      this.running.delete(stop);
    }
  }

  async cancel(): Promise<void> {
    for (const stop of this.running.keys()) stop.abort(cancelled());
    await Promise.allSettled(this.running.values());
  }
}
