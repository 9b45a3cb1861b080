import { LONGEST_TIMER_MS } from '../base/limits';

/** A timer that can be paused. */
export class TimeLimit {
  private timer: NodeJS.Timeout | undefined;
  private startedAt = 0;
  private isStopped = false;

  constructor(
    private leftMs: number,
    private readonly onExpiry: () => void,
  ) {
    this.start();
  }

  /** The time that `work` takes does not count. */
  async pauseFor<T>(work: () => Promise<T>): Promise<T> {
    clearTimeout(this.timer);
    this.leftMs -= performance.now() - this.startedAt;
    try {
      return await work();
    } finally {
      this.start();
    }
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  private start(): void {
    clearTimeout(this.timer);
    if (this.isStopped) return;
    this.startedAt = performance.now();
    this.timer = setTimeout(this.onExpiry, Math.min(Math.max(this.leftMs, 0), LONGEST_TIMER_MS));
  }
}
