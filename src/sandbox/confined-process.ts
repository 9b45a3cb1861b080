import { spawn, type ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { sandboxUnavailable, ToolcribError } from '../base/errors';
import { LIMITS, MIB } from '../base/limits';
import type { SandboxLevel } from '../model/outcome';
import { environmentFor } from './environment';
import type { Mechanism } from './mechanism';
import { MemoryMeter } from './memory-meter';
import { killIfAlive, killTree } from './process-tree';
import { removeFolder } from './temp-folders';
import type { SandboxSpec } from './spec';

const BUSY_POLL_MS = process.platform === 'linux' ? 50 : 500;
const IDLE_POLL_MS = 2000;
const STDERR_TAIL_LENGTH = 8192;
// Something that escaped the process group may hold the pipes open.
const LAST_OUTPUT_WAIT_MS = 200;
// A process that waits on a dead network drive outlasts a kill.
const KILL_WAIT_MS = 10_000;

const couldNotStart = (cause: string) => sandboxUnavailable(`The sandbox could not start: ${cause}`);

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Why it ended, as the error for a call that was waiting on it. */
  error: ToolcribError;
}

/** A program in a sandbox, with its memory watched. When it ends, so does all that it started. */
export class ConfinedProcess {
  readonly level: SandboxLevel;
  /** Standard input, output and error, then the extra pipes. */
  readonly pipes: readonly Socket[];
  /** Settles once the process is gone and its temporary folder removed. Never rejects. */
  readonly ended: Promise<Exit>;
  /** Its memory at the last check. */
  measuredBytes = 0;
  private readonly child: ChildProcess;
  private killedFor: ToolcribError | undefined;
  private exited = false;
  private busy = false;
  private stderrTail = '';
  private memoryWatch: NodeJS.Timeout | undefined;
  private killWait: NodeJS.Timeout | undefined;
  private stopWaiting = (): void => undefined;

  constructor(
    mechanism: Mechanism,
    readonly spec: SandboxSpec,
    command: readonly string[],
    extraPipes = 0,
    private readonly meter = new MemoryMeter(),
  ) {
    this.level = mechanism.level;
    const hostFd = 3 + extraPipes;
    const [program, ...args] = mechanism.wrap(spec, command, hostFd);
    this.child = spawn(program!, args, {
      cwd: mechanism.canMount ? '/' : spec.policy.cwd,
      env: environmentFor(spec),
      stdio: Array.from({ length: hostFd + 1 }, () => 'pipe'),
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    this.ended = this.waitForExit();
    // A spawn that ran out of file descriptors has no pipes.
    this.pipes = (this.child.stdio ?? []) as unknown as Socket[];
    // A broken pipe only repeats what the exit says.
    for (const pipe of this.pipes) pipe.on('error', () => undefined);
    this.pipes[hostFd]?.resume();
    const input = mechanism.input?.(spec);
    if (input) {
      // So little is written at once. end() would keep the reader waiting until the event loop turns.
      this.pipes[hostFd]?.write(input);
      this.pipes[hostFd]?.destroy();
    }
    this.pipes[2]?.on('data', (chunk: Buffer | string) => {
      this.stderrTail = (this.stderrTail + chunk.toString()).slice(-STDERR_TAIL_LENGTH);
    });
    this.setBusy(true);
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  get alive(): boolean {
    return !this.exited && !this.killedFor;
  }

  /** The end of what it printed to standard error. */
  get stderr(): string {
    return this.stderrTail.trim();
  }

  /** An idle process does not keep the host running, and is watched less closely. */
  setBusy(busy: boolean): void {
    if (!this.alive || busy === this.busy) return;
    this.busy = busy;
    this.holdHostOpen(busy);
    clearInterval(this.memoryWatch);
    const pollMs = busy ? BUSY_POLL_MS : IDLE_POLL_MS;
    this.memoryWatch = setInterval(() => void this.checkMemory(pollMs / 2), pollMs).unref();
  }

  async memoryBytes(mostAgeMs?: number): Promise<number> {
    return this.pid === undefined || this.exited ? 0 : this.meter.bytesOf(this.pid, mostAgeMs);
  }

  /** Kills the process if it is over its limit, and then returns the error. */
  async checkMemory(mostAgeMs?: number): Promise<ToolcribError | undefined> {
    this.measuredBytes = await this.memoryBytes(mostAgeMs);
    if (this.measuredBytes <= this.memoryMiB * MIB) return undefined;
    const error = this.outOfMemory();
    void this.kill(error);
    return error;
  }

  kill(reason: ToolcribError = new ToolcribError('CANCELLED', 'The sandbox was closed.')): Promise<Exit> {
    if (this.alive) {
      this.killedFor = reason;
      this.holdHostOpen(true);
      if (this.pid !== undefined) killTree(this.pid);
      this.killWait = setTimeout(this.stopWaiting, KILL_WAIT_MS);
    }
    return this.ended;
  }

  private get memoryMiB(): number {
    return this.spec.policy.memoryMiB ?? LIMITS.memoryMiB;
  }

  private holdHostOpen(hold: boolean): void {
    const open = this.pipes.filter((pipe) => !pipe.destroyed);
    for (const handle of [this.child, ...open]) handle[hold ? 'ref' : 'unref']();
  }

  private async waitForExit(): Promise<Exit> {
    const abandoned = new Promise<void>((resolve) => (this.stopWaiting = resolve));
    const closed = new Promise((resolve) => this.child.once('close', resolve));
    const [code, signal] = await new Promise<[number | null, NodeJS.Signals | null]>((resolve) => {
      void abandoned.then(() => resolve([null, 'SIGKILL']));
      this.child.once('exit', (...status) => resolve(status));
      this.child.on('error', (error) => {
        this.killedFor ??= couldNotStart(error.message);
        resolve([null, null]);
      });
    });
    this.exited = true;
    clearInterval(this.memoryWatch);
    if (this.pid !== undefined && process.platform !== 'win32') killIfAlive(-this.pid);
    const giveUp = setTimeout(() => this.pipes.forEach((pipe) => pipe.destroy()), LAST_OUTPUT_WAIT_MS);
    await Promise.race([closed, abandoned]);
    clearTimeout(giveUp);
    clearTimeout(this.killWait);
    this.child.unref();
    await removeFolder(this.spec.tmp);
    return { code, signal, error: this.killedFor ?? this.explain(code, signal) };
  }

  private outOfMemory(): ToolcribError {
    return new ToolcribError('OUT_OF_MEMORY', `It used more than its ${this.memoryMiB} MiB of memory.`);
  }

  private explain(code: number | null, signal: NodeJS.Signals | null): ToolcribError {
    if (code !== 0 && /out of memory|Fatal JavaScript invalid size/.test(this.stderrTail))
      return this.outOfMemory();
    const refusal = /^(bwrap|sandbox-exec): .*/.exec(this.stderrTail)?.[0];
    if (refusal) return couldNotStart(refusal);
    const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
    return new ToolcribError('CRASHED', `The process ${how} before it answered.`, {
      hint: 'Return a value or throw instead of calling process.exit(). The next call starts a fresh process.',
    });
  }
}
