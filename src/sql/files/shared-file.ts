import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { HEADER_BYTES, isWal, pageBytesOf } from './format';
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
  private folder: string | undefined;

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

  /** All that is committed, read under a shared lock. */
  async snapshot(): Promise<Buffer> {
    this.connection.exec('begin');
    // This takes the lock, and does not parse the schema.
    pragma(this.connection, 'schema_version');
    this.stateAtSnapshot = this.state();
    const content = await this.content();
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
  async replace(next: Buffer, conflict: Error): Promise<void> {
    const draft = path.join(this.scratch(), 'draft');
    fs.writeFileSync(draft, next);
    const source = new this.sqlite.DatabaseSync(draft);
    let isChecked = false;
    try {
      this.release();
      await this.sqlite.backup(source, this.file, {
        rate: Math.min(PAGES_PER_STEP, next.length / pageBytesOf(next) - 1),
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
      if (isWal(next)) pragma(this.connection, 'wal_checkpoint(passive)');
    } catch {
      // The change is committed, and a later checkpoint will do.
    }
  }

  close(): void {
    this.release();
    this.connection.close();
    fs.closeSync(this.descriptor);
    try {
      if (this.folder) fs.rmSync(this.folder, { recursive: true });
    } catch {
      // A leftover copy is no reason to call a save failed.
    }
  }

  private release(): void {
    this.writer?.close();
    this.writer = undefined;
  }

  /** A private folder for copies. */
  private scratch(): string {
    return (this.folder ??= fs.mkdtempSync(path.join(os.tmpdir(), 'toolcrib-db-')));
  }

  private async content(): Promise<Buffer> {
    if (!fs.statSync(`${this.file}-wal`, { throwIfNoEntry: false })?.size)
      return this.firstBytes(fs.fstatSync(this.descriptor).size);
    const copy = path.join(this.scratch(), 'snapshot');
    await this.sqlite.backup(this.connection, copy, { rate: ALL_PAGES });
    const content = fs.readFileSync(copy);
    fs.rmSync(copy);
    return content;
  }

  /** Differs after any commit. Without a WAL a writer locks this connection out, but the header counts commits. */
  private state(): string {
    const header = this.firstBytes(HEADER_BYTES);
    const commits = isWal(header)
      ? `wal ${String(pragma(this.connection, 'data_version'))}`
      : header.toString('hex');
    return `${fs.statSync(this.file).ino} ${commits}`;
  }

  private firstBytes(count: number): Buffer {
    const bytes = Buffer.alloc(count);
    let length = 0;
    for (let read = 1; read > 0 && length < count; length += read)
      read = fs.readSync(this.descriptor, bytes, length, count - length, length);
    return bytes.subarray(0, length);
  }
}
