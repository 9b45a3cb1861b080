import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { cancelled, systemCodeOf, ToolcribError } from '../../protocol/errors';
import { LONGEST_TIMER_MS } from '../../protocol/limits';
import type { Observer } from '../../protocol/outcome';
import { FILE_SUFFIXES } from '../../protocol/sql-guest';
import { acquireLock, type Lock } from '../../store/lock';
import { realPathToBe } from '../../store/real-path';
import { changedMeanwhile, checkDatabase, fileFault, inUse } from './faults';
import type { DatabaseFiles, Keeper } from './keeper';
import { overwriteWithJournal } from './overwrite';
import { replaceByRename } from './replace';
import { isSameStamp, isSameWalRun, stampOf, type Stamp } from './stamp';

const READ_ATTEMPTS = 20;
const MOST_LINKS = 40;
const SIGNS_OF_USE = ['-wal', '-journal', '-shm'];

/** One for each of FILE_SUFFIXES. */
type Stamps = (Stamp | undefined)[];

const areSame = (a: Stamps, b: Stamps) => a.every((stamp, at) => isSameStamp(stamp, b[at]));

/** Where links lead, also where nothing is there yet. */
function destinationOf(file: string, links = 0): string {
  const real = realPathToBe(file);
  try {
    if (links === MOST_LINKS) return real;
    return destinationOf(path.resolve(path.dirname(real), fs.readlinkSync(real)), links + 1);
  } catch {
    return real;
  }
}

/** A database on disk. It is read and written whole, and never over another program's change. */
export class DatabaseFile implements Keeper {
  private known: Stamps | undefined;

  constructor(readonly file: string) {}

  isCurrent(): boolean {
    return !!this.known && areSame(this.known, this.stamps());
  }

  async read(): Promise<DatabaseFiles> {
    for (let attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
      const before = this.stamps();
      const [main, wal] = before;
      if (main) checkDatabase(this.file, main, wal?.stats.size ?? 0);
      const files = await this.readEach(before);
      const after = this.stamps();
      if (areSame(before, after) || isSameWalRun(wal, after[1])) {
        this.known = before;
        return files;
      }
      await delay(attempt * 10);
    }
    throw new ToolcribError(
      'DATABASE_BUSY',
      `Another program keeps changing ${this.file}, so it cannot be read whole.`,
    );
  }

  async write(bytes: Uint8Array): Promise<void> {
    const file = destinationOf(this.file);
    const checkUndisturbed = () => {
      const sign = SIGNS_OF_USE.find((suffix) => fs.existsSync(file + suffix));
      if (sign) throw inUse(this.file, file + sign);
      if (!this.isCurrent()) throw changedMeanwhile(this.file);
    };
    try {
      checkUndisturbed();
      const old = this.known?.[0]?.stats;
      // A rename would replace a read-only file without a murmur.
      if (old && (old.mode & 0o222) === 0) throw Object.assign(new Error(), { code: 'EACCES' });
      if (old) fs.accessSync(file, fs.constants.W_OK);
      const write = old && old.nlink > 1 ? overwriteWithJournal : replaceByRename;
      this.known = [await write(file, bytes, old, checkUndisturbed), undefined, undefined];
    } catch (error) {
      throw fileFault('save', this.file, error);
    }
  }

  /** The lock lies beside the file, so that writers with different homes share it. */
  async lock({ signal, onProgress }: Observer, timeoutMs: number): Promise<Lock | undefined> {
    const file = destinationOf(this.file);
    if (!fs.existsSync(path.dirname(file))) return undefined;
    const patience = AbortSignal.timeout(Math.ceil(Math.min(timeoutMs, LONGEST_TIMER_MS)));
    try {
      return await acquireLock(path.join(path.dirname(file), `.${path.basename(file)}.toolcrib-lock`), {
        signal: signal ? AbortSignal.any([signal, patience]) : patience,
        onWait: () => onProgress?.({ message: `Waiting for another writer of ${path.basename(file)}` }),
      });
    } catch (error) {
      if (signal?.aborted) throw cancelled();
      if (patience.aborted)
        throw new ToolcribError('DATABASE_BUSY', `Another Toolcrib is still writing ${this.file}.`);
      // Where no lock can be made nothing can be saved, but temp tables must still work.
      if (systemCodeOf(error)) return undefined;
      throw error;
    }
  }

  private stamps(): Stamps {
    const file = destinationOf(this.file);
    try {
      return FILE_SUFFIXES.map((suffix) => stampOf(file + suffix));
    } catch (error) {
      throw fileFault('read', this.file, error);
    }
  }

  /** The database comes first: see `isSameWalRun`. */
  private async readEach(stamps: Stamps): Promise<DatabaseFiles> {
    const file = destinationOf(this.file);
    const files: DatabaseFiles = new Map();
    for (const [at, suffix] of FILE_SUFFIXES.entries()) {
      if (!stamps[0]?.stats.size || !stamps[at]?.header.length) continue;
      try {
        files.set(suffix, await fs.promises.readFile(file + suffix));
      } catch (error) {
        if (systemCodeOf(error) !== 'ENOENT') throw fileFault('read', this.file, error);
      }
    }
    return files;
  }
}
