import type { Denial, Observer } from '../model/outcome';
import { fieldsOf } from '../base/json';
import type { ArgumentOf, ResultOf, UntrustedHandlers } from '../protocol/rpc';
import type { SessionGuestApi, SessionHostApi, Variables } from '../protocol/session-guest';
import { Activity } from '../sandbox/activity';
import type { Guest } from '../sandbox/guest';
import type { Launcher } from '../sandbox/launcher';
import type { Policy } from '../sandbox/policy';
import { makeTempFolder, removeFolder } from '../sandbox/temp-folders';
import { shippedFile } from '../shipped';
import { countProcesses } from './usage';

export type JobName = 'runCommand' | 'runCell';
export type GuestRequest<Name extends keyof SessionGuestApi> = Omit<ArgumentOf<SessionGuestApi[Name]>, 'id'>;
type DenialListener = (denial: Denial) => void;

/** A long-running program inside a sandbox. */
export interface GuestProgram {
  write(text: string): void;
  /** Its next output, or undefined once it has ended. */
  read(): Promise<string | undefined>;
  stop(): void;
  /** The end of its standard error, once it has ended. */
  readonly stderrTail: string;
}

/** Calls overlap, and a refused connection does not say whose it was, so each call under way hears of it. */
class SharedActivity extends Activity {
  readonly listeners = new Set<DenialListener>();

  override deny(denial: Denial): void {
    for (const listener of this.listeners) listener(denial);
  }
}

/** A sandbox's guest, and all that it starts. A restart makes a new one. */
export class SandboxGuest {
  readonly ended: Promise<void>;
  private readonly activity = new SharedActivity({});
  private readonly jobActivities = new Map<unknown, Activity>();
  private readonly handlers: UntrustedHandlers<SessionHostApi> = {
    output: ({ id, stream, text }) =>
      this.jobActivities.get(id)?.log(stream === 'stderr' ? 'error' : 'info', String(text)),
  };
  /** The guest itself, and what confines it. */
  private ownProcesses = 0;
  private lastId = 0;
  private supervision = { begun: Promise.resolve(), over: Promise.resolve(), end: () => {} };

  private constructor(
    private readonly guest: Guest<SessionGuestApi>,
    /** What its programs see as /tmp. */
    readonly tmp: string | undefined,
  ) {
    this.ended = guest.process.ended.then(() => (tmp ? removeFolder(tmp) : undefined));
  }

  static async start(launcher: Launcher, policy: Policy, env: Variables): Promise<SandboxGuest> {
    // New each time: mount points are made in it, which must not meet links that an earlier guest left.
    const tmp = policy.mounts && makeTempFolder();
    const mounts = tmp ? [...policy.mounts!, { source: tmp, target: '/tmp' }] : undefined;
    let started: SandboxGuest | undefined;
    try {
      const entry = shippedFile('guest-session.js');
      const guest = await launcher.startGuest<SessionGuestApi>(entry, { ...policy, mounts });
      started = new SandboxGuest(guest, tmp);
      await guest.peer.call('prepare', { env });
      guest.process.setBusy(false);
      started.ownProcesses = started.programCount;
      return started;
    } catch (error) {
      await (started?.kill() ?? (tmp && removeFolder(tmp)));
      throw error;
    }
  }

  get process(): Guest<SessionGuestApi>['process'] {
    return this.guest.process;
  }

  /** How many processes it has started that still run. */
  get programCount(): number {
    const { pid } = this.process;
    return pid === undefined ? 0 : countProcesses(pid) - this.ownProcesses;
  }

  /** Runs `work` with the guest's memory closely watched and its denials reported. It may overlap with others. */
  async supervise<T>(onDenial: DenialListener, work: () => Promise<T>): Promise<T> {
    const { listeners } = this.activity;
    if (listeners.add(onDenial).size === 1) this.beginSupervision();
    try {
      await this.supervision.begun;
      return await work();
    } finally {
      listeners.delete(onDenial);
      if (listeners.size === 0) this.supervision.end();
    }
  }

  /** Aborting stops this job alone, so the sandbox keeps its state. `onStop` gets what it had printed. */
  async job<Name extends JobName>(
    name: Name,
    request: GuestRequest<Name>,
    { signal, onLog }: Observer & { signal: AbortSignal },
    onStop: (printed: Promise<unknown>) => void,
  ): Promise<ResultOf<SessionGuestApi[Name]>> {
    signal.throwIfAborted();
    const id = ++this.lastId;
    const stop = () => onStop(this.guest.peer.call('stop', { id }).catch(() => undefined));
    // It stays after the answer: a command may turn out to have left too much in the background.
    signal.addEventListener('abort', stop);
    this.jobActivities.set(id, new Activity({ onLog }));
    try {
      return (await this.guest.peer.call(name, { ...request, id } as never)) as never;
    } finally {
      this.jobActivities.delete(id);
    }
  }

  async open<Name extends 'startProgram' | 'startTerminal'>(
    name: Name,
    request: GuestRequest<Name>,
  ): Promise<GuestProgram> {
    const { peer } = this.guest;
    const id = ++this.lastId;
    await peer.call(name, { ...request, id } as never);
    const program = {
      stderrTail: '',
      write: (text: string) => peer.notify('write', { id, text }),
      stop: () => peer.notify('stop', { id }),
      async read() {
        const { text, ended } = fieldsOf(await peer.call('read', { id }).catch(() => undefined));
        if (typeof ended === 'string') program.stderrTail = ended;
        return typeof text === 'string' ? text : undefined;
      },
    };
    return program;
  }

  async kill(): Promise<void> {
    await this.guest.dispose();
    await this.ended;
  }

  private beginSupervision(): void {
    let end = () => {};
    const ended = new Promise<void>((resolve) => (end = resolve));
    const begun = this.supervision.over;
    const over = begun
      .then(() =>
        this.guest.during(
          { activity: this.activity, handlers: () => this.handlers, timeoutMs: Infinity },
          () => ended,
        ),
      )
      // Whatever ends the guest also fails the calls that wait on it.
      .catch(() => undefined);
    this.supervision = { begun, over, end };
  }
}
