import fs from 'node:fs';
import path from 'node:path';
import { withDescriptor } from '../../store/disk';
import { headerOf } from './content';
import { withScratchFolder, type Draft } from './draft';
import { isWal } from './format';
import { pragma, type NativeConnection, type NativeSqlite } from './native-sqlite';

const ALL_PAGES = 2 ** 31 - 1;
// Few enough to stay in SQLite's cache, so that the first step of a copy leaves the file alone.
const PAGES_PER_STEP = 16;

/**
 * A database file while SQLite has it open, for one read or one save. Nothing else in this process may open the file
 * meanwhile: closing that descriptor would drop SQLite's locks.
 */
export class SharedFile {
  private readonly descriptor: number;
  private readonly connection: NativeConnection;
  private stateAtSnapshot: string | undefined;
  /** Holds the write lock. `backup` takes no source that does. */
  private writer: NativeConnection | undefined;

  constructor(
    private readonly sqlite: NativeSqlite,
    private readonly file: string,
  ) {
    this.descriptor = fs.openSync(file, 'r');
    try {
      this.connection = new sqlite.DatabaseSync(file);
    } catch (error) {
      fs.closeSync(this.descriptor);
      throw error;
    }
  }

  /** Takes the write lock. `backup` needs it for itself, so a save lets go of it at the last moment. */
  reserve(): void {
    this.writer = new this.sqlite.DatabaseSync(this.file);
    this.writer.exec('begin immediate');
  }

  /** Gives `read` a file with all that is committed, under a shared lock. */
  async snapshot<T>(read: (descriptor: number) => T): Promise<T> {
    this.connection.exec('begin');
    // This takes the lock, and does not parse the schema.
    pragma(this.connection, 'schema_version');
    this.stateAtSnapshot = this.state();
    const content = await this.committed(read);
    // After a failure SQLite may have ended the transaction itself, and `close` does otherwise.
    this.connection.exec('commit');
    return content;
  }

  /** SQLite allows this only while no other program is connected to the WAL. */
  leaveWal(): void {
    this.release();
    pragma(this.connection, 'journal_mode = delete');
  }

  /**
   * Replaces the content in one transaction, or throws `conflict` if anything was committed since the snapshot.
   * `backup` takes the write lock in its first step, and a throw after any step but the last rolls it back. So
   * `next` must have several pages.
   */
  async replace(next: Draft, conflict: Error): Promise<void> {
    const source = new this.sqlite.DatabaseSync(next.file);
    let isChecked = false;
    try {
      this.release();
      await this.sqlite.backup(source, this.file, {
        rate: Math.min(PAGES_PER_STEP, next.pageCount - 1),
        progress: () => {
          if (!isChecked && this.state() !== this.stateAtSnapshot) throw conflict;
          isChecked = true;
        },
      });
    } finally {
      source.close();
    }
    try {
      // Every page has just gone into the WAL, and a backup sets off no checkpoint.
      if (isWal(next.header)) pragma(this.connection, 'wal_checkpoint(passive)');
    } catch {
      // The change is committed, and a later checkpoint will do.
    }
  }

  close(): void {
    this.release();
    this.connection.close();
    fs.closeSync(this.descriptor);
  }

  private release(): void {
    this.writer?.close();
    this.writer = undefined;
  }

  private async committed<T>(read: (descriptor: number) => T): Promise<T> {
    if (!fs.statSync(`${this.file}-wal`, { throwIfNoEntry: false })?.size) return read(this.descriptor);
    return withScratchFolder(async (folder) => {
      const copy = path.join(folder, 'snapshot');
      await this.sqlite.backup(this.connection, copy, { rate: ALL_PAGES });
      return withDescriptor(copy, read);
    });
  }

  /** Differs after any commit. Without a WAL a writer locks this connection out, but the header counts commits. */
  private state(): string {
    const header = headerOf(this.descriptor);
    const commits = isWal(header)
      ? `wal ${String(pragma(this.connection, 'data_version'))}`
      : header.toString('hex');
    return `${fs.statSync(this.file).ino} ${commits}`;
  }
}
