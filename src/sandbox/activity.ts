import type { BaseHostApi } from '../protocol/guest';
import { Masker } from '../model/masker';
import { LOG_LEVELS, type Denial, type LogLevel, type Observer, type Permission } from '../model/outcome';
import type { UntrustedHandlers } from '../protocol/rpc';
import { tryOr } from '../base/errors';
import { LIMITS } from '../base/limits';

const PERMISSIONS: readonly unknown[] = ['read', 'write', 'net', 'run'] satisfies Permission[];
const MOST_DENIALS = 100;
const LONGEST_TARGET = 4096;

const finite = (value: unknown) => (typeof value === 'number' && Number.isFinite(value) ? value : undefined);

/** What guests report during one call: checked, with secrets masked, and passed on to the caller. */
export class Activity {
  private readonly denials = new Map<string, Denial>();
  private readonly refused = new Set<Denial>();
  private loggerLines = '';

  readonly handlers: UntrustedHandlers<BaseHostApi> = {
    log: ({ level: given, message, fromLogger }) => {
      const level = LOG_LEVELS.find((name) => name === given) ?? 'info';
      this.log(level, String(message));
      if (fromLogger) this.keepLoggerLine(level, String(message));
    },
    takeLoggerLines: () => {
      const lines = this.loggerLines;
      this.loggerLines = '';
      return lines;
    },
    progress: ({ step, total, message }) =>
      this.observer.onProgress?.({
        ...(finite(step) !== undefined && { step: finite(step) }),
        ...(finite(total) !== undefined && { total: finite(total) }),
        ...(typeof message === 'string' && { message: this.masker.mask(message) }),
      }),
    denied: ({ permission, target, probe }) => {
      if (!PERMISSIONS.includes(permission) || typeof target !== 'string') return;
      const denial = { permission: permission as Permission, target: target.slice(0, LONGEST_TARGET) };
      this.deny(denial, probe === true);
    },
  };

  constructor(
    readonly observer: Observer,
    readonly masker = new Masker(),
  ) {}

  /** Everything that was refused, in order, once each. */
  get denied(): Denial[] {
    return [...this.denials.values()];
  }

  /** The same, without mere checks for existence. */
  get refusals(): Denial[] {
    return [...this.refused];
  }

  deny({ permission, target }: Denial, probe = false): void {
    const key = `${permission} ${target}`;
    // Probes have a lower bound, so that they cannot crowd out the refusal that matters.
    if (this.denials.size >= (probe ? MOST_DENIALS : 2 * MOST_DENIALS) && !this.denials.has(key)) return;
    const denial = this.denials.get(key) ?? { permission, target: this.masker.mask(target) };
    this.denials.set(key, denial);
    if (!probe) this.refused.add(denial);
  }

  log(level: LogLevel, message: string): void {
    // A faulty listener is no reason to lose the call.
    tryOr(() => this.observer.onLog?.({ level, message: this.masker.mask(message) }), undefined);
  }

  private keepLoggerLine(level: LogLevel, message: string): void {
    this.loggerLines += `${new Date().toISOString()} [${level.toUpperCase()}] ${this.masker.mask(message)}\n`;
    if (this.loggerLines.length > 2 * LIMITS.logBytes)
      this.loggerLines = this.loggerLines.slice(-LIMITS.logBytes);
  }
}
