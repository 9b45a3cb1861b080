import { EventEmitter, once } from 'node:events';

/** Counts the requests under way. */
export class InFlight {
  private readonly events = new EventEmitter();
  private count = 0;

  /** Gives what to call when the request is over. */
  begin(): () => void {
    this.count++;
    this.events.emit('change');
    return () => {
      this.count--;
      this.events.emit('change');
    };
  }

  /** Resolves once there has been none for `quietMs`, or when `signal` aborts. */
  async quietFor(quietMs: number, signal: AbortSignal): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const restart = (): void => {
      clearTimeout(timer);
      if (this.count === 0) timer = setTimeout(() => this.events.emit('quiet'), quietMs);
    };
    this.events.on('change', restart);
    restart();
    await once(this.events, 'quiet', { signal }).catch(() => undefined);
    this.events.off('change', restart);
    clearTimeout(timer);
  }
}
