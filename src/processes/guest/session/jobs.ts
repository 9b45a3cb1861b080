import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { messageOf, systemCodeOf, ToolcribError } from '../../../base/errors';
import type { SandboxLevel } from '../../../model/outcome';
import type { Printed, ProgramRequest, Variables } from '../../../protocol/session-guest';
import { spawnProgram } from '../spawn-program';

export type Child = ChildProcessWithoutNullStreams;
const LEFTOVERS_MS = 10_000;

type Stopper = () => Printed | void;

/** Starts the programs of a sandbox, and knows how to stop each piece of work. */
export class Jobs {
  /** Added to the environment of every program. */
  variables: Variables = {};
  private readonly stoppers = new Map<number, Stopper>();
  private readonly inGroups: boolean;

  constructor(level: SandboxLevel) {
    // Without a process namespace, a group of its own would let a program outlive the sandbox.
    this.inGroups = level === 'os' && process.platform === 'linux';
  }

  spawn({ command, args = [], env }: ProgramRequest, { shell = false, pipes = 3 } = {}): Child {
    // With NODE_ENV=production, `npm install` would leave out a project's development packages.
    const { NODE_ENV: _mode, ...inherited } = process.env;
    const child = spawnProgram(command, args, {
      env: { ...inherited, ...this.variables, ...env },
      detached: this.inGroups,
      windowsHide: true,
      shell,
      stdio: Array.from({ length: pipes }, () => 'pipe' as const),
    }) as Child;
    child.on('error', () => undefined).stdin?.on('error', () => undefined);
    return child;
  }

  signal(child: Child, signal: NodeJS.Signals): void {
    try {
      if (this.inGroups) process.kill(-child.pid!, signal);
      else child.kill(signal);
    } catch {
      // It has ended already.
    }
  }

  /** Until `work` settles, `stop(id)` calls `stopper`. */
  track<T>(id: number, stopper: Stopper, work: Promise<T>): Promise<T> {
    this.stoppers.set(id, stopper);
    return work.finally(() => this.stoppers.delete(id));
  }

  /** For a while after a command has ended, `stop(id)` ends what it left in the background. */
  trackLeftovers(id: number, child: Child): void {
    this.stoppers.set(id, () => this.signal(child, 'SIGKILL'));
    setTimeout(() => this.stoppers.delete(id), LEFTOVERS_MS).unref();
  }

  stop(id: number): Printed | void {
    return this.stoppers.get(id)?.();
  }
}

/** Rejects where the program could not be started. */
export async function started(child: Child): Promise<void> {
  await once(child, 'spawn').catch((error: unknown) => {
    const cause = systemCodeOf(error) === 'ENOENT' ? 'it is not on PATH' : messageOf(error);
    const hint = 'Install it on the machine that runs the sessions, in a folder that is on PATH.';
    throw new ToolcribError('SANDBOX_UNAVAILABLE', `${child.spawnfile} cannot start: ${cause}.`, { hint });
  });
}
