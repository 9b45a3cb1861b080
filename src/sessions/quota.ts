import { setTimeout as sleep } from 'node:timers/promises';
import { ToolcribError } from '../base/errors';
import { MIB } from '../base/limits';
import { Semaphore } from '../base/semaphore';
import type { SessionOptions } from './backend';
import type { SandboxProcesses } from './sandbox-processes';
import { diskBytesOf } from './usage';

const BUSY_POLL_MS = 50;
const IDLE_POLL_MS = 500;
/** How long stopped work gets to end, and then to show that it has. */
const SETTLE_MS = 250;
/** What a session over its limit may still write, so that the programs that delete files can start. */
const SLACK_BYTES = 64 * 1024;
/** The shells and pipes that Toolcrib puts around a command. */
const PROCESSES_PER_CALL = 7;

export type QuotaLimits = Pick<SessionOptions, 'diskMiB' | 'maxProcesses'>;

/** Measures a session's disk space and processes, and ends the work that passes a limit. */
export class Quota {
  private readonly calls = new Set<AbortController>();
  private readonly mutex = new Semaphore(1);
  /** The limit, or more while the session is over it: then only growth counts. */
  private allowedBytes = Infinity;
  private timer: NodeJS.Timeout | undefined;
  private measuringMs = 0;
  private closed = false;

  constructor(
    private readonly limits: QuotaLimits,
    private readonly folder: string,
    private readonly sandboxes: () => SandboxProcesses[],
  ) {}

  /** Runs a call, whose signal also aborts at a limit. Gives its result, and the error if it passed one. */
  async watch<T>(
    outer: AbortSignal,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<[result: T, passed?: ToolcribError]> {
    if (!this.limits.diskMiB && !this.limits.maxProcesses) return [await work(outer)];
    if (this.allowedBytes === Infinity) await this.check();
    outer.throwIfAborted();
    const stop = new AbortController();
    outer.addEventListener('abort', () => stop.abort(outer.reason));
    this.calls.add(stop);
    if (this.calls.size === 1) this.schedule();
    try {
      const result = await work(stop.signal);
      await this.check();
      return [result, outer.aborted ? undefined : (stop.signal.reason as ToolcribError | undefined)];
    } finally {
      this.calls.delete(stop);
    }
  }

  /** Runs `write` if the session has room for so many more bytes. */
  async withRoomFor(bytes: number, write: () => Promise<void>): Promise<void> {
    const { diskMiB } = this.limits;
    if (!diskMiB) return write();
    await this.mutex.run('', undefined, async () => {
      if (bytes > 0 && (await this.diskBytes()) + bytes > diskMiB * MIB) throw this.diskFull('would pass');
      await write();
      await this.allowWhatIsThere();
    });
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
  }

  private schedule(): void {
    clearTimeout(this.timer);
    const isBusy = this.calls.size > 0;
    if (this.closed || (!isBusy && !this.sandboxes().some(({ current }) => current))) return;
    // A session of many files is measured less often.
    const waitMs = isBusy ? BUSY_POLL_MS + 2 * this.measuringMs : IDLE_POLL_MS + 10 * this.measuringMs;
    this.timer = setTimeout(() => void this.check().then(() => this.schedule()), waitMs).unref();
  }

  /** Stops the calls under way first. Only if that does not help does the session lose its processes. */
  private check(): Promise<void> {
    return this.mutex.run('', undefined, async () => {
      let passed = await this.passedLimit();
      if (passed && this.calls.size > 0) {
        for (const call of this.calls) call.abort(passed);
        await sleep(SETTLE_MS);
        await this.allowWhatIsThere();
        await sleep(SETTLE_MS);
        passed = await this.passedLimit();
      }
      if (!passed) return;
      const why = passed.message.replace(/^The (.*)\.$/, 'the $1');
      await Promise.all(this.sandboxes().map((processes) => processes.end(why)));
      await this.allowWhatIsThere();
    });
  }

  private async passedLimit(): Promise<ToolcribError | undefined> {
    const { diskMiB = 0, maxProcesses } = this.limits;
    if (maxProcesses && this.processCount() > maxProcesses + PROCESSES_PER_CALL * this.calls.size) {
      const message = `The session passed its limit of ${maxProcesses} processes (maxProcesses).`;
      return new ToolcribError('TOO_LARGE', message, { hint: 'Run fewer programs at a time.' });
    }
    const used = await this.diskBytes();
    if (used > this.allowedBytes) return this.diskFull('passed');
    this.allowedBytes = Math.min(this.allowedBytes, Math.max(diskMiB * MIB, used + SLACK_BYTES));
    return undefined;
  }

  private async allowWhatIsThere(): Promise<void> {
    const [used, limit] = [await this.diskBytes(), (this.limits.diskMiB ?? 0) * MIB];
    this.allowedBytes = used > limit ? used + SLACK_BYTES : limit;
  }

  private processCount(): number {
    return this.sandboxes().reduce((sum, { current }) => sum + (current?.programCount ?? 0), 0);
  }

  private async diskBytes(): Promise<number> {
    if (!this.limits.diskMiB) return 0;
    const startedAt = performance.now();
    const temporary = this.sandboxes().flatMap(({ current }) => current?.tempFolders ?? []);
    const bytes = await diskBytesOf([this.folder, ...temporary]);
    this.measuringMs = performance.now() - startedAt;
    return bytes;
  }

  private diskFull(verb: string): ToolcribError {
    const message = `The session ${verb} its limit of ${this.limits.diskMiB} MiB of disk (diskMiB).`;
    return new ToolcribError('TOO_LARGE', message, {
      hint: 'Delete files in /workspace, /tmp or the home folder.',
    });
  }
}
