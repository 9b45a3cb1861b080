import { messageOf } from '../base/errors';
import { Lazy } from '../base/lazy';
import type { CallOrigin, LoggedCall } from '../model/logged-call';
import { Masker } from '../model/masker';
import { failure, type LogEntry, type Outcome } from '../model/outcome';
import type { Script } from '../model/script';
import type { Logs } from '../protocol/panel';
import { LogTail } from '../store/log-tail';
import type { Store } from '../store/store';
import type { CallOptions } from './call';

const LOG_BYTES = 16 * 1024;
/** Long enough for the answer to leave first, and for a busy agent's calls to share a write. */
const WRITE_AFTER_MS = 40;

export interface RecorderParts {
  root: string;
  store: Store;
  known(script: Script): Script;
  secretsOf(script: Script): Promise<Record<string, string>>;
}

export interface TrackedCall {
  origin: CallOrigin;
  /** A name, where no script stands behind it. */
  target: Script | string;
  params: unknown;
}

export interface FinishedCall extends TrackedCall, Pick<CallOptions, 'dryRun' | 'env'> {
  startedAt: number;
  outcome: Outcome;
  logs: Logs;
  masker: Masker;
}

/** A workspace's call log. Masking and writing happen after the caller has its answer, and never fail a call. */
export class CallRecorder {
  private readonly log = new Lazy(async () => {
    const { CallLog } = await import('../store/call-log');
    return new CallLog(this.parts.store.home, this.parts.root);
  });
  private waiting: FinishedCall[] = [];
  private timer: NodeJS.Timeout | undefined;
  private written: Promise<void> = Promise.resolve();
  private hasWarned = false;

  constructor(
    private readonly parts: RecorderParts,
    private readonly isOn: () => boolean = () => true,
  ) {}

  /** Makes a call and keeps it. `run` must use the options that it is given, which gather logs and secrets. */
  async track<T extends Outcome>(
    call: TrackedCall,
    options: CallOptions,
    run: (options: CallOptions) => Promise<T>,
  ): Promise<T> {
    if (!this.isOn()) return run(options);
    const { masker = new Masker(), dryRun, env } = options;
    const [startedAt, tail] = [Date.now(), new LogTail(LOG_BYTES)];
    const onLog = (entry: LogEntry) => {
      tail.add(entry);
      options.onLog?.(entry);
    };
    // V8 is slow at adding fields after a spread.
    const outcome = await run(Object.assign({}, options, { masker, onLog }));
    const { origin, target, params } = call;
    this.waiting.push({ origin, target, params, startedAt, outcome, logs: tail.logs, masker, dryRun, env });
    this.timer ??= setTimeout(() => void this.flush(), WRITE_AFTER_MS);
    return outcome;
  }

  /** A `catch` handler for a call that ends before any script is found. It keeps the call, and throws on. */
  refused(call: TrackedCall): (thrown: unknown) => Promise<never> {
    return async (thrown) => {
      await this.track(call, {}, async () => failure(thrown));
      throw thrown;
    };
  }

  /** Newest first, from every process. */
  async list(): Promise<LoggedCall[]> {
    await this.flush();
    return (await this.log.get()).read();
  }

  async clear(): Promise<void> {
    await this.flush();
    (await this.log.get()).clear();
  }

  /** Writes the calls that have ended. Never rejects. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const calls = this.waiting.splice(0);
    if (calls.length > 0) this.written = this.written.then(() => this.write(calls));
    return this.written;
  }

  private async write(calls: FinishedCall[]): Promise<void> {
    try {
      const [log, { recordOf }] = await Promise.all([this.log.get(), import('./call-record')]);
      const results = await Promise.allSettled(calls.map((call) => recordOf(this.parts, call)));
      log.append(...results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : [])));
      for (const result of results) if (result.status === 'rejected') throw result.reason;
      this.hasWarned = false;
    } catch (thrown) {
      if (!this.hasWarned) this.parts.store.onWarning?.(`A call was not logged. ${messageOf(thrown)}`);
      this.hasWarned = true;
    }
  }
}
