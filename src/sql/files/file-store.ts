import fs from 'node:fs';
import path from 'node:path';
import { PIECE_BYTES } from '../../protocol/sql-guest';
import { withDescriptor } from '../../store/disk';
import { discard, readInto, takePiece } from './content';
import type { DatabaseStore, FileAccess, Opened, Pieces } from './database-store';
import { withScratchFolder } from './draft';
import { changedMeanwhile, checkDatabase, fileFault } from './faults';
import { areSameStamps, stampsOf, type Stamps } from './stamp';

/** A smaller file is read whole about as quickly. */
const LEAST_ON_DEMAND_BYTES = 4 * PIECE_BYTES;

/** Whether any further write will change the file's time: its clock has ticked since the last. FAT's ticks every 2 s. */
function hasSettled(mtimeMs: number): boolean {
  return Date.now() - mtimeMs > (mtimeMs % 1000 === 0 ? 2100 : 100);
}

/**
 * Hands a file over in pieces. While nobody writes it, each piece is read when it is needed: no lock is held, so each
 * piece counts only if the file's stamps are still the same after it was read. Otherwise it is read whole first.
 */
export class FileStore implements Omit<DatabaseStore, 'size'> {
  /** Of a file that was opened on demand. */
  private stamps: Stamps | undefined;
  /** The descriptor of its private copy, which has no name any more. */
  private copy: number | undefined;
  /** What is left of one that was read whole. */
  private content: Uint8Array | undefined;

  constructor(
    private readonly file: string,
    private readonly access: FileAccess,
  ) {}

  async isCurrent(): Promise<boolean> {
    return this.stamps ? areSameStamps(this.stamps, stampsOf(this.file)) : this.access.isCurrent();
  }

  async open(mayBeOnDemand: boolean): Promise<Opened> {
    discard(this.content);
    if (this.copy !== undefined) fs.closeSync(this.copy);
    this.stamps = this.content = this.copy = undefined;
    this.stamps = mayBeOnDemand ? await this.stampsAtRest() : undefined;
    if (this.stamps) return { size: this.stamps.main!.stats.size, isOnDemand: true };
    const beside = await this.access.read();
    this.content = beside.get('');
    beside.delete('');
    return { size: this.content?.length ?? 0, beside };
  }

  async piece(index: number): Promise<Uint8Array> {
    if (!this.stamps) return takePiece(this.content!, index);
    const read = (descriptor: number) =>
      readInto(Buffer.allocUnsafe(PIECE_BYTES), descriptor, index * PIECE_BYTES);
    if (this.copy !== undefined) return read(this.copy);
    return this.ifUnchanged(() => withDescriptor(this.file, read));
  }

  async keepVersion(): Promise<void> {
    this.copy ??= await withScratchFolder(async (folder) => {
      const copy = path.join(folder, 'copy');
      await this.ifUnchanged(() => fs.copyFileSync(this.file, copy, fs.constants.COPYFILE_FICLONE));
      return fs.openSync(copy, 'r');
    });
  }

  async write(pieces: Pieces): Promise<void> {
    if (this.stamps) throw changedMeanwhile(this.file);
    await this.access.write(pieces);
  }

  private async ifUnchanged<T>(read: () => T): Promise<T> {
    try {
      const result = read();
      if (await this.isCurrent()) return result;
    } catch (error) {
      throw fileFault('read', this.file, error);
    }
    throw changedMeanwhile(this.file);
  }

  private async stampsAtRest(): Promise<Stamps | undefined> {
    const stamps = stampsOf(this.file);
    const { main, wal, journal } = stamps;
    if (!main || wal || journal) return undefined;
    checkDatabase(this.file, main, 0);
    if (main.stats.size < LEAST_ON_DEMAND_BYTES || !hasSettled(main.stats.mtimeMs)) return undefined;
    // With its journal in memory, a writer that has paused leaves no other sign.
    return (await this.access.isBeingWritten?.()) ? undefined : stamps;
  }
}
