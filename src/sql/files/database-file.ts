import { fork, type ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { cancelled, systemCodeOf, ToolcribError, tryOr } from '../../base/errors';
import { LONGEST_TIMER_MS } from '../../base/limits';
import type { Observer } from '../../model/outcome';
import { Peer, type Handlers, type Message } from '../../protocol/rpc';
import { shippedFile } from '../../shipped';
import { acquireLock, type Lock } from '../../store/lock';
import { destinationOf } from './destination';
import type { DatabaseStore, Opened, Pieces } from './database-store';

/** What main.ts answers. `DatabaseStore` describes the methods. */
export interface DatabaseFileApi {
  isCurrent(request: object): boolean;
  open(request: { mayBeOnDemand: boolean }): Opened;
  piece(request: { index: number }): Uint8Array;
  keepVersion(request: object): void;
  write(request: object): void;
  reserve(request: { forMs: number }): boolean;
  release(request: object): void;
}

/** What it asks during a `write`. */
export interface DatabaseFileHostApi {
  /** Nothing after the last. */
  nextPiece(request: object): Uint8Array | undefined;
}

/**
 * A database on disk, read and written by a process of its own. Closing any descriptor of a file drops all of a
 * process's POSIX locks on it, so the host must neither hold SQLite's locks nor open a file that it may have locked
 * for a library's caller. That process also does the waiting, and keeps Node's warning about `node:sqlite` to itself.
 */
export class DatabaseFile implements DatabaseStore {
  private running: { child: ChildProcess; peer: Peer<DatabaseFileApi>; ended: Promise<void> } | undefined;
  private writing: AsyncIterator<Uint8Array, undefined> | undefined;
  private callsUnderWay = 0;

  constructor(readonly file: string) {}

  isCurrent(): Promise<boolean> {
    return this.call('isCurrent', {});
  }

  size(): number {
    const sizeOf = (suffix: string) => tryOr(() => fs.statSync(destinationOf(this.file) + suffix).size, 0);
    return sizeOf('') + sizeOf('-wal') + sizeOf('-journal');
  }

  open(mayBeOnDemand: boolean): Promise<Opened> {
    return this.call('open', { mayBeOnDemand });
  }

  piece(index: number): Promise<Uint8Array> {
    return this.call('piece', { index });
  }

  keepVersion(): Promise<void> {
    return this.call('keepVersion', {});
  }

  write(pieces: Pieces): Promise<void> {
    this.writing = (async function* () {
      yield* pieces;
      return undefined;
    })();
    return this.call('write', {});
  }

  reserve(forMs: number): Promise<boolean> {
    return this.call('reserve', { forMs: Math.min(forMs, LONGEST_TIMER_MS) });
  }

  async release(): Promise<void> {
    // A process that has ended holds no lock.
    if (this.running) await this.call('release', {}).catch(() => undefined);
  }

  /** The lock lies beside the file, so that writers with different homes share it. */
  async lock({ signal, onProgress }: Observer, timeoutMs: number): Promise<Lock | undefined> {
    const file = destinationOf(this.file);
    if (!fs.existsSync(path.dirname(file))) return undefined;
    const timeout = AbortSignal.timeout(Math.ceil(Math.min(timeoutMs, LONGEST_TIMER_MS)));
    try {
      return await acquireLock(path.join(path.dirname(file), `.${path.basename(file)}.toolcrib-lock`), {
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
        onWait: () => onProgress?.({ message: `Waiting for another writer of ${path.basename(file)}` }),
      });
    } catch (error) {
      if (signal?.aborted) throw cancelled();
      if (timeout.aborted)
        throw new ToolcribError('DATABASE_BUSY', `Another Toolcrib is still writing ${this.file}.`);
      // Where no lock can be made nothing can be saved, but temp tables must still work.
      if (systemCodeOf(error)) return undefined;
      throw error;
    }
  }

  async close(): Promise<void> {
    if (!this.running) return;
    const { child, ended } = this.running;
    child.ref();
    if (child.connected) child.disconnect();
    await ended;
  }

  private start(): NonNullable<typeof this.running> {
    const child = fork(shippedFile('database-file.js'), [this.file], {
      execArgv: ['--no-warnings'],
      env: { ...process.env, NODE_OPTIONS: undefined, ELECTRON_RUN_AS_NODE: '1' },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    const handlers: Handlers<DatabaseFileHostApi> = {
      nextPiece: async () => (await this.writing?.next())?.value,
    };
    const peer = new Peer<DatabaseFileApi>((message) => child.connected && child.send(message), handlers);
    child.on('message', (message: Message) => peer.receive(message));
    const ended = new Promise<void>((resolve) =>
      child.on('exit', () => resolve()).on('error', () => resolve()),
    ).then(() => {
      this.running = undefined;
      const hint = 'A change is saved whole or not at all. Look at the data before you run it again.';
      peer.close(
        new ToolcribError('CRASHED', `The process that reads and saves ${this.file} has ended.`, { hint }),
      );
    });
    return { child, peer, ended };
  }

  /** Only a call under way keeps the host alive. */
  private readonly call: Peer<DatabaseFileApi>['call'] = (method, request) => {
    const { child, peer } = (this.running ??= this.start());
    this.callsUnderWay++;
    child.ref();
    child.channel?.ref();
    return peer.call(method, request).finally(() => {
      if (--this.callsUnderWay > 0) return;
      child.unref();
      child.channel?.unref();
    });
  };
}
