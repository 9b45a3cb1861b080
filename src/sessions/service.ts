import { ToolcribError } from '../base/errors';
import { Semaphore } from '../base/semaphore';
import type { Sandbox, SessionBackend } from './backend';
import type { SessionIds } from './key';
import { checkedKey, needsOf, type ConnectRequest } from './request';

/** Starts and stops a backend, checks its arguments, and runs the calls for one session one at a time. */
export class SessionService implements AsyncDisposable {
  private readonly keyLocks = new Semaphore(1);
  private backend: Promise<SessionBackend> | undefined;
  private stopped: Promise<void> = Promise.resolve();

  constructor(private readonly createBackend: () => Promise<SessionBackend>) {}

  /** Also clears what a killed service left on disk. Starting twice does no harm. */
  async start(): Promise<void> {
    const backend = (this.backend ??= this.openBackend());
    await backend.catch((error: unknown) => {
      if (this.backend === backend) this.backend = undefined;
      throw error;
    });
  }

  async health(): Promise<boolean> {
    const backend = await this.backend?.catch(() => undefined);
    return backend?.health() ?? false;
  }

  /** Adds the types that the session lacks, and gives all of its sandboxes, oldest first. */
  async connect(request: ConnectRequest): Promise<Sandbox[]> {
    const key = checkedKey(request);
    const needs = needsOf(request);
    const { signal, onLog, onProgress } = request;
    const { backend } = this;
    if (!backend)
      throw new ToolcribError('SANDBOX_UNAVAILABLE', 'The service is not started.', {
        hint: 'Call start() first.',
      });
    return this.keyLocks.run(key, signal, async () =>
      (await backend).connect(key, needs, { signal, onLog, onProgress }),
    );
  }

  /** Ends the session's processes and removes its files. False where there was none. */
  async release(ids: SessionIds): Promise<boolean> {
    const key = checkedKey(ids);
    const { backend } = this;
    return backend ? this.keyLocks.run(key, undefined, async () => (await backend).release(key)) : false;
  }

  /** Releases the sessions that this service made, unless they are kept. It can be started again. */
  stop(): Promise<void> {
    const { backend } = this;
    this.backend = undefined;
    if (backend) this.stopped = backend.catch(() => undefined).then((started) => started?.stop());
    return this.stopped;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  private async openBackend(): Promise<SessionBackend> {
    await this.stopped.catch(() => undefined);
    const backend = await this.createBackend();
    await backend.start().catch(async (error: unknown) => {
      await backend.stop();
      throw error;
    });
    return backend;
  }
}
