import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { tryOr } from '../../base/errors';
import { withDescriptor } from '../../store/disk';
import { contentOf, readInto, summaryOf } from './content';
import { destinationOf } from './destination';
import { withScratchFolder, writeDraft, type Draft } from './draft';
import { changedMeanwhile, checkDatabase, checkWritable, fileFault, locked } from './faults';
import { isWal, JOURNAL_MAGIC, pageBytesOf, summarise, type Summary } from './format';
import type { DatabaseFiles, FileAccess, Pieces } from './database-store';
import { isBusy, isFull, type NativeSqlite } from './native-sqlite';
import { SharedFile } from './shared-file';
import { areSameStamps, stampsOf, type Stamps } from './stamp';
import { UnlockedFile } from './unlocked-file';

const BUSY_TIMEOUT_MS = 3000;
const LONGEST_PAUSE_MS = 20;
const WAL_INDEX_BYTES = 32 * 1024;

interface Reservation {
  shared: SharedFile;
  /** From before the lock was taken, since taking a stamp would drop it. */
  stamps: Stamps;
  version: string;
  /** A read under it, which its expiry must not cut short. */
  reading?: Promise<Buffer>;
  expiry: NodeJS.Timeout;
}

const versionOf = ({ digest, header }: Summary) => `${digest} ${isWal(header)}`;
const NO_FILE = Buffer.alloc(0);

/** Rolling back a journal that names a super-journal deletes the file of that name, wherever it is. */
function namesSuperJournal(file: string, { journal }: Stamps): boolean {
  if (!journal || journal.stats.size < JOURNAL_MAGIC.length) return false;
  const { length } = JOURNAL_MAGIC;
  const tailOf = (descriptor: number) =>
    readInto(Buffer.alloc(length), descriptor, journal.stats.size - length);
  // It is gone once its transaction has ended.
  return tryOr(() => withDescriptor(`${file}-journal`, tailOf).equals(JOURNAL_MAGIC), false);
}

/** Where it may not write, SQLite cannot open a WAL, or leaves files that stop the database's owner. */
function mayWrite(file: string, { main }: Stamps): boolean {
  try {
    checkWritable(file, main?.stats);
    fs.accessSync(path.dirname(file), fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Without room for a WAL's index SQLite fails, and leaves its files behind. */
function lacksRoom(file: string, { main, walIndex }: Stamps): boolean {
  if (!main || !isWal(main.header) || walIndex) return false;
  try {
    const { blocks, bfree, bavail, bsize } = fs.statfsSync(file);
    // Some network file systems give no sizes.
    return blocks > 0 && (process.geteuid?.() === 0 ? bfree : bavail) * bsize < WAL_INDEX_BYTES;
  } catch {
    return false;
  }
}

/**
 * A database file that is read and saved under SQLite's own locks, so other programs may have it open. Unless
 * reserved it is closed between calls, and so keeps no program from moving it or changing its journal mode.
 */
export class LockedFile implements FileAccess {
  /** What was last read or saved, with the stamps from before it was last seen. Absent after a read without locks. */
  private known: { version: string; stamps?: Stamps } | undefined;
  private unlocked: UnlockedFile | undefined;
  private reserved: Reservation | undefined;
  /** Whether the last read went without locks for want of space. */
  private wasFull = false;

  constructor(
    readonly file: string,
    private readonly sqlite: NativeSqlite,
  ) {}

  async isCurrent(): Promise<boolean> {
    const { known } = this;
    if (this.reserved) return known?.version === this.reserved.version;
    if (!known) return (await this.unlocked?.isCurrent()) ?? false;
    const stamps = stampsOf(this.file);
    if (known.stamps && areSameStamps(known.stamps, stamps)) return true;
    // A checkpoint changes the files and not the data.
    const summary = stamps.main ? await this.snapshot(stamps, summaryOf) : summarise(NO_FILE);
    if (!summary || versionOf(summary) !== known.version) return false;
    known.stamps = stamps;
    return true;
  }

  async read(): Promise<DatabaseFiles> {
    this.known = this.unlocked = undefined;
    const { reserved } = this;
    const stamps = reserved?.stamps ?? stampsOf(this.file);
    let content: Buffer | undefined = NO_FILE;
    if (reserved) content = await this.readReserved(reserved);
    else if (stamps.main) content = await this.snapshot(stamps, contentOf);
    if (!content) return (this.unlocked = new UnlockedFile(this.file)).read();
    this.known = { version: versionOf(summarise(content)), stamps };
    return new Map(content.length > 0 ? [['', content]] : []);
  }

  async isBeingWritten(): Promise<boolean> {
    const stamps = stampsOf(this.file);
    // Such a file is read without locks in any case.
    if (!mayWrite(destinationOf(this.file), stamps)) return false;
    return !stamps.main || !(await this.snapshot(stamps, () => true));
  }

  async reserve(forMs: number): Promise<boolean> {
    await this.release();
    const file = destinationOf(this.file);
    const stamps = stampsOf(this.file);
    if (!stamps.main?.stats.size) return false;
    checkDatabase(this.file, stamps.main, stamps.wal?.stats.size ?? 0);
    if (!mayWrite(file, stamps) || namesSuperJournal(file, stamps) || lacksRoom(file, stamps)) return false;
    try {
      await this.retryWhileBusy(async (shared) => {
        shared.reserve();
        const version = versionOf(await shared.snapshot(summaryOf));
        const expiry = setTimeout(() => void this.release(), forMs).unref();
        this.reserved = { shared, stamps, version, expiry };
      });
      return true;
    } catch {
      return false; // The read or the save meets the same fault, and names it.
    }
  }

  async release(): Promise<void> {
    const { reserved } = this;
    this.reserved = undefined;
    clearTimeout(reserved?.expiry);
    if (reserved?.reading) await reserved.reading.catch(() => undefined);
    reserved?.shared.close();
  }

  async write(pieces: Pieces): Promise<void> {
    try {
      await withScratchFolder(async (folder) => this.save(await writeDraft(folder, pieces)));
    } catch (error) {
      await this.release();
      throw fileFault('save', this.file, error);
    }
  }

  private async save(next: Draft): Promise<void> {
    const { known } = this;
    const file = destinationOf(this.file);
    let isCreated = false;
    try {
      const stamps = this.reserved?.stamps ?? stampsOf(this.file);
      checkWritable(file, stamps.main?.stats);
      fs.accessSync(path.dirname(file), fs.constants.W_OK);
      if (!known && this.wasFull) throw Object.assign(new Error(), { code: 'ENOSPC' });
      if (!known || namesSuperJournal(file, stamps)) throw locked(this.file);
      if (!stamps.main) {
        if (known.version !== versionOf(summarise(NO_FILE))) throw changedMeanwhile(this.file);
        fs.closeSync(fs.openSync(file, 'a', 0o644));
        isCreated = true;
      }
      await this.retryWhileBusy(async (shared) => {
        const unchanged = async () => {
          const summary = await shared.snapshot(summaryOf);
          if (versionOf(summary) !== known.version) throw changedMeanwhile(this.file);
          return summary;
        };
        const { header: old, digest } = await unchanged();
        // A copy into a WAL keeps the mode and the page size.
        if (isWal(old) && (!isWal(next.header) || pageBytesOf(next.header) !== pageBytesOf(old))) {
          shared.leaveWal();
          known.version = `${digest} false`;
          await unchanged();
        }
        await shared.replace(next, changedMeanwhile(this.file));
      });
      this.known = { version: versionOf(next) };
    } catch (error) {
      const fault = fileFault('save', this.file, error);
      // A busy file has become another program's.
      if (
        isCreated &&
        fault.code !== 'DATABASE_BUSY' &&
        fs.statSync(file, { throwIfNoEntry: false })?.size === 0
      )
        await fs.promises.rm(file).catch(() => undefined);
      throw fault;
    }
  }

  private get isReserved(): boolean {
    return this.reserved !== undefined;
  }

  private async readReserved(reserved: Reservation): Promise<Buffer> {
    try {
      return await (reserved.reading = reserved.shared.snapshot(contentOf));
    } catch (error) {
      await this.release();
      throw fileFault('read', this.file, error);
    } finally {
      reserved.reading = undefined;
    }
  }

  /** Of a file that exists. Undefined where it can only be read without locks. */
  private async snapshot<T>(stamps: Stamps, read: (descriptor: number) => T): Promise<T | undefined> {
    const { wal, journal } = stamps;
    const main = stamps.main!;
    checkDatabase(this.file, main, wal?.stats.size ?? 0);
    const file = destinationOf(this.file);
    this.wasFull = lacksRoom(file, stamps);
    if (this.wasFull || !mayWrite(file, stamps) || namesSuperJournal(file, stamps)) return undefined;
    try {
      return await this.retryWhileBusy((shared) => shared.snapshot(read));
    } catch (error) {
      this.wasFull = isFull(error);
      if (this.wasFull) return undefined;
      // Browsers keep their databases locked. A WAL or a journal still tells what is committed.
      if (isBusy(error) && (wal || journal || isWal(main.header))) return undefined;
      throw fileFault('read', this.file, error);
    }
  }

  /** Tries again while another program holds a lock. `backup` has no busy timeout. It uses up a reservation. */
  private async retryWhileBusy<T>(work: (shared: SharedFile) => Promise<T>): Promise<T> {
    const deadline = performance.now() + BUSY_TIMEOUT_MS;
    for (let attempt = 1; ; attempt++) {
      const shared = this.reserved?.shared ?? new SharedFile(this.sqlite, destinationOf(this.file));
      clearTimeout(this.reserved?.expiry);
      this.reserved = undefined;
      try {
        return await work(shared);
      } catch (error) {
        if (!isBusy(error) || performance.now() > deadline) throw error;
      } finally {
        if (!this.isReserved) shared.close();
      }
      await delay(Math.min(attempt, LONGEST_PAUSE_MS) * (0.5 + Math.random()));
    }
  }
}
