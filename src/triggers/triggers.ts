import path from 'node:path';
import { ToolcribError, type ErrorInfo } from '../base/errors';
import { Semaphore } from '../base/semaphore';
import type { Catalog } from '../catalog/catalog';
import { kindOf } from '../kinds';
import { failure, type LogEntry, type Outcome } from '../model/outcome';
import { scriptId, type Script } from '../model/script';
import type { CallOptions } from '../run/call';
import type { CallRecorder } from '../run/call-recorder';
import { locatedIn } from '../sql/error-line';
import { withLock } from '../store/lock';
import type { Store } from '../store/store';
import { RunQueue } from './run-queue';
import { openSource, type TriggerInput, type TriggerSource } from './sources';

/** What triggers need of a workspace. */
export interface TriggerParts {
  root: string;
  store: Store;
  catalog: Catalog;
  calls: CallRecorder;
  describe(target: string): Promise<Script>;
  run(target: string, params: unknown, options: CallOptions): Promise<Outcome>;
}

export interface TriggerListener {
  /** It is listening now, for the first time or with another schedule or glob. */
  onWatching?(script: Script): void;
  /** Why it cannot fire. */
  onProblem(script: Script, error: ErrorInfo): void;
  onLog(script: Script, entry: LogEntry): void;
  /** Must call `run`, which never rejects. */
  onFire(script: Script, input: TriggerInput, run: () => Promise<Outcome>): Promise<unknown>;
}

interface Armed {
  script: Script;
  queue: RunQueue;
  controller: AbortController;
  /** The schedule or glob that `source` has, or the error that was reported. */
  state?: string;
  source?: TriggerSource;
}

export const isTrigger = (script: Script): boolean => kindOf(script).runsOn === 'watch';

/** Fires a workspace's triggers. It watches no script itself: whoever does calls `update`. */
export class Triggers {
  private readonly armed = new Map<string, Armed>();
  private readonly mutex = new Semaphore(1);
  private isClosed = false;

  constructor(
    private readonly parts: TriggerParts,
    private readonly listener: TriggerListener,
  ) {}

  /** From now on these scripts fire, as they are saved, and no others. */
  update(scripts: Script[]): Promise<void> {
    return this.mutex.run('', undefined, async () => {
      const wanted = new Map(
        (this.isClosed ? [] : scripts.filter(isTrigger)).map((it) => [scriptId(it), it]),
      );
      for (const [id, { controller, source, queue }] of this.armed) {
        if (wanted.has(id)) continue;
        this.armed.delete(id);
        controller.abort();
        await Promise.all([source?.close(), queue.clear()]);
      }
      for (const [id, script] of wanted) await this.arm(this.armed.get(id) ?? this.add(script));
    });
  }

  /** Cancels the runs that are under way. */
  close(): Promise<void> {
    this.isClosed = true;
    return this.update([]);
  }

  private add(script: Script): Armed {
    const queue = new RunQueue((input) => this.fire(armed, input));
    const armed: Armed = { script, queue, controller: new AbortController() };
    this.armed.set(scriptId(script), armed);
    return armed;
  }

  private async arm(armed: Armed): Promise<void> {
    const { parts, listener } = this;
    const report = (thrown: unknown) => listener.onProblem(armed.script, ToolcribError.from(thrown).toJSON());
    const become = async (state: unknown) => {
      if (armed.state === JSON.stringify(state)) return false;
      await armed.source?.close();
      [armed.state, armed.source] = [JSON.stringify(state), undefined];
      return true;
    };
    try {
      const script = (armed.script = await parts.describe(scriptId(armed.script)));
      if (!isTrigger(script) || !(await become([script.cron, script.files]))) return;
      const places = { root: parts.root, home: parts.store.home };
      armed.source = await openSource(script, places, {
        onFire: (input) => armed.queue.add(input),
        onError: report,
      });
      listener.onWatching?.(script);
    } catch (thrown) {
      if (await become(ToolcribError.from(thrown))) report(thrown);
    }
  }

  private async fire({ script, controller: { signal } }: Armed, input: TriggerInput): Promise<void> {
    const { parts, listener } = this;
    const onLog = (entry: LogEntry) => listener.onLog(script, entry);
    const call = { origin: { source: 'trigger' as const }, target: script, params: input };
    const run = async (options: CallOptions): Promise<Outcome> => {
      parts.store.noteScript(script.file);
      // Another window, or `toolcrib watch`, may be running it too.
      const lock = path.join(parts.store.stateFolderOf(script.file), 'trigger.lock');
      const outcome = await withLock(lock, { signal }, () =>
        parts.run(scriptId(script), input, options),
      ).catch(failure);
      return outcome.ok ? outcome : { ...outcome, error: locatedIn(script, outcome.error) };
    };
    await listener.onFire(script, input, () => parts.calls.track(call, { signal, onLog }, run));
  }
}
