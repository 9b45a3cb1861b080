import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { systemCodeOf, ToolcribError } from '../../base/errors';
import { withDescriptor } from '../../store/disk';
import { contentOf, discard } from './content';
import { destinationOf } from './destination';
import { changedMeanwhile, checkDatabase, checkWritable, fileFault, inUse, openElsewhere } from './faults';
import type { DatabaseFiles, FileAccess, Pieces } from './database-store';
import { isOpenElsewhere } from './open-elsewhere';
import { overwriteWithJournal } from './overwrite';
import { canReplace, replaceByRename } from './replace';
import { areSameStamps, isSameWalRun, stampsOf, type Stamps } from './stamp';

const READ_ATTEMPTS = 20;
// A reader, an indexer or a virus scanner soon closes the file.
const BUSY_TIMEOUT_MS = 500;
const PAUSE_MS = 25;

/** A database file where SQLite's locks are not available. It is written only while no other program has it open. */
export class UnlockedFile implements FileAccess {
  private known: Stamps | undefined;

  constructor(readonly file: string) {}

  async isCurrent(): Promise<boolean> {
    return !!this.known && areSameStamps(this.known, stampsOf(this.file));
  }

  async read(): Promise<DatabaseFiles> {
    for (let attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
      const before = stampsOf(this.file);
      if (before.main) checkDatabase(this.file, before.main, before.wal?.stats.size ?? 0);
      const files = this.readEach(before);
      const after = stampsOf(this.file);
      if (areSameStamps(before, after) || isSameWalRun(before.wal, after.wal)) {
        this.known = before;
        return files;
      }
      discard(files.get(''));
      await delay(attempt * 10);
    }
    throw new ToolcribError(
      'DATABASE_BUSY',
      `Another program keeps changing ${this.file}, so it cannot be read whole.`,
    );
  }

  async write(pieces: Pieces): Promise<void> {
    const file = destinationOf(this.file);
    try {
      const old = this.known?.main?.stats;
      await this.checkUndisturbed(file);
      checkWritable(file, old);
      const write = !old || canReplace(old) ? replaceByRename : overwriteWithJournal;
      this.known = { main: await write(file, pieces, old, () => this.checkUndisturbed(file)) };
    } catch (error) {
      throw fileFault('save', this.file, error);
    }
  }

  /** The stamps come last: they also tell of a program that came and went during the search. */
  private async checkUndisturbed(file: string): Promise<void> {
    const deadline = performance.now() + BUSY_TIMEOUT_MS;
    while (isOpenElsewhere(file)) {
      if (performance.now() > deadline) throw openElsewhere(this.file);
      await delay(PAUSE_MS);
    }
    const stamps = stampsOf(this.file);
    if (stamps.wal || stamps.journal) throw inUse(this.file, file + (stamps.wal ? '-wal' : '-journal'));
    if (!this.known || !areSameStamps(this.known, stamps)) throw changedMeanwhile(this.file);
  }

  /** The database comes first: see `isSameWalRun`. */
  private readEach({ main, wal, journal }: Stamps): DatabaseFiles {
    const file = destinationOf(this.file);
    const files: DatabaseFiles = new Map();
    const stamps = { '': main, '-wal': wal, '-journal': journal };
    for (const suffix of ['', '-wal', '-journal'] as const) {
      if (!main?.stats.size || !stamps[suffix]) continue;
      try {
        files.set(suffix, suffix ? fs.readFileSync(file + suffix) : withDescriptor(file, contentOf));
      } catch (error) {
        if (systemCodeOf(error) !== 'ENOENT') throw fileFault('read', this.file, error);
      }
    }
    return files;
  }
}
