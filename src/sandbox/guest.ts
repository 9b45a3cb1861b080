import { cancelled, ToolcribError } from '../base/errors';
import { encodeFrame, FrameDecoder, type FrameLimits } from '../protocol/frames';
import { FROM_GUEST_FD, TO_GUEST_FD, type BaseGuestApi, type Confinement } from '../protocol/guest';
import { LIMITS, LONGEST_TIMER_MS, MIB } from '../base/limits';
import type { Denial, LogLevel } from '../model/outcome';
import { handlerIn, Peer, type Message } from '../protocol/rpc';
import type { Activity } from './activity';
import type { ConfinedProcess } from './confined-process';

const DEFAULT_FRAME_LIMITS: FrameLimits = { jsonBytes: LIMITS.valueBytes + MIB, rawBytes: LIMITS.valueBytes };
// Filling much memory takes longer than this, so a quicker call is spared the watch and the measurement.
const QUICK_CALL_MS = 20;
const STOP_GRACE_MS = 100;

/** The limits, logging and handlers that apply while a guest does one piece of work. */
export interface Supervision {
  activity: Activity;
  /** Gives what the guest may ask for meanwhile, besides logging. */
  handlers?: () => object;
  /** None by default. */
  timeoutMs?: number;
  /** Warns the guest of a timeout or cancellation, a moment before it is killed. */
  beforeStop?: () => void;
}

/** The host's end of a confined Node process that answers `Api`. */
export class Guest<Api> {
  readonly peer: Peer<Api & BaseGuestApi>;
  /** Whether it started and has applied its confinement. Never rejects. */
  readonly started: Promise<boolean>;
  private supervision: Supervision | undefined;
  private stopped = false;

  constructor(
    readonly process: ConfinedProcess,
    confinement: Confinement,
    limits: FrameLimits = DEFAULT_FRAME_LIMITS,
  ) {
    this.peer = new Peer(
      (message) => this.send(message),
      (method) =>
        handlerIn(this.supervision?.activity.handlers, method) ??
        handlerIn(this.supervision?.handlers?.(), method),
    );
    const decoder = new FrameDecoder((message) => this.peer.receive(message), limits);
    process.pipes[FROM_GUEST_FD]?.on('data', (chunk: Buffer) => {
      try {
        if (!this.stopped || process.alive) decoder.push(chunk);
      } catch (error) {
        const garbled = new ToolcribError('CRASHED', 'The process sent a message that makes no sense.');
        this.stop(error instanceof ToolcribError ? error : garbled);
      }
    });
    const { ownsStdio } = process.spec.policy;
    if (!ownsStdio) process.pipes[0]?.end();
    process.pipes[TO_GUEST_FD]?.resume();
    if (!ownsStdio) this.forwardOutput(1, 'info');
    this.forwardOutput(2, ownsStdio ? 'info' : 'error');
    void process.ended.then(({ error }) => this.peer.close(error));
    this.started = (this.peer as Peer<BaseGuestApi>).call('confine', confinement).then(
      () => true,
      () => false,
    );
  }

  /** Whether it can take work: it is alive, and its mounts still show the files that are on disk. */
  isUsable(unchangedFile?: string): boolean {
    return !this.stopped && this.process.alive && this.process.spec.isCurrent(unchangedFile);
  }

  /** Runs `work`, which calls `peer`. A timeout or cancellation kills the guest and rejects those calls. */
  async during<T>(supervision: Supervision, work: () => Promise<T>): Promise<T> {
    const { activity, timeoutMs = Infinity, beforeStop } = supervision;
    const { signal } = activity.observer;
    if (signal?.aborted) throw cancelled();
    const cancel = () => this.stop(cancelled(), beforeStop);
    const timeOut = () => {
      const error = new ToolcribError('TIMEOUT', `It did not finish within ${timeoutMs / 1000} s.`);
      this.stop(error, beforeStop);
    };
    const quickMs = Math.min(timeoutMs, QUICK_CALL_MS);
    let timer = setTimeout(() => {
      this.process.setBusy(true);
      timer = setTimeout(timeOut, Math.min(timeoutMs - quickMs, LONGEST_TIMER_MS));
    }, quickMs);
    signal?.addEventListener('abort', cancel);
    const startedAt = performance.now();
    this.supervision = supervision;
    try {
      const result = await work();
      const overrun = performance.now() - startedAt > QUICK_CALL_MS && (await this.process.checkMemory());
      if (overrun) throw overrun;
      return result;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
      // An outcome must not arrive while the script can still act.
      if (this.stopped) await this.process.ended;
      this.supervision = undefined;
      this.process.setBusy(false);
    }
  }

  /** In place of `during`, for a guest that works between calls too. The caller sees to time limits. */
  superviseForLife(supervision: Pick<Supervision, 'activity' | 'handlers'>): void {
    this.supervision = supervision;
  }

  /** For what the host itself refused this guest. */
  noteDenial(denial: Denial): void {
    this.supervision?.activity.deny(denial);
  }

  async dispose(): Promise<void> {
    await this.process.kill();
  }

  private stop(reason: ToolcribError, warn?: () => void): void {
    if (this.stopped) return;
    this.stopped = true;
    warn?.();
    this.peer.close(reason);
    this.process.setBusy(true);
    if (warn) setTimeout(() => void this.process.kill(reason), STOP_GRACE_MS);
    else void this.process.kill(reason);
  }

  private send(message: Message): void {
    const pipe = this.process.pipes[message.blocking ? FROM_GUEST_FD : TO_GUEST_FD];
    if (!pipe?.writable) return;
    for (const piece of encodeFrame(message)) pipe.write(piece);
  }

  /** `console` goes over the channel; this carries what started programs print. */
  private forwardOutput(fd: number, level: LogLevel): void {
    this.process.pipes[fd]?.setEncoding('utf8').on('data', (text: string) => {
      // V8's crash report is pages of addresses, and the outcome says the same in a line.
      if (/<--- (Last few GCs|JS stacktrace)|FATAL ERROR|Native stack trace|^ ?\d+: 0x/m.test(text)) return;
      if (/^(Debugger (listening|attached|ending)|For help, see)/.test(text)) return;
      if (text.trim()) this.supervision?.activity.log(level, text.trimEnd());
    });
  }
}
