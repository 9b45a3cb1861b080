import type { TriggerInput } from './sources';

/** The runs of one trigger, one at a time. A time that comes during a run is skipped; a file waits its turn, once. */
export class RunQueue {
  private readonly waiting = new Map<string, TriggerInput>();
  private draining: Promise<void> | undefined;

  /** @param run never rejects */
  constructor(private readonly run: (input: TriggerInput) => Promise<void>) {}

  add(input: TriggerInput): void {
    if ('file' in input) {
      const earlier = this.waiting.get(input.file);
      const isStillNew =
        input.change === 'change' && earlier && 'file' in earlier && earlier.change === 'add';
      if (!isStillNew) this.waiting.set(input.file, input);
    } else if (!this.draining) this.waiting.set('', input);
    this.draining ??= this.drain();
  }

  /** Drops what is waiting, and settles when the current run has ended. */
  async clear(): Promise<void> {
    this.waiting.clear();
    await this.draining;
  }

  private async drain(): Promise<void> {
    for (const [key, input] of this.waiting) {
      this.waiting.delete(key);
      await this.run(input);
    }
    this.draining = undefined;
  }
}
