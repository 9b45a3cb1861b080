import { ToolcribError } from '../../../base/errors';
import { tooLarge } from '../../../protocol/frames';
import { LARGEST_DATABASE_BYTES, PIECE_BYTES, type FileSuffix } from '../../../protocol/sql-guest';
import { damaged, Handle, type SqliteWasm } from './handle';
import { PagedFile } from './paged-file';

// Offsets in the header of a database file.
const FORMAT_VERSIONS = 18;
const CHANGE_COUNTER = 24;
const CHANGE_COUNTER_COPY = 92;
const HEADER_BYTES = 100;
const WAL_FORMAT = 2;
const CACHE_KIB = 64 * 1024;

export interface DatabaseSource {
  file: PagedFile;
  beside: Map<FileSuffix, Uint8Array>;
}

function headerOf(file: PagedFile): DataView {
  return new DataView(new Uint8Array(file.piece(0).subarray(0, HEADER_BYTES)).buffer);
}

/** The header's page count holds only while the counter and its copy agree, so that stays as it was. */
function setChangeCounter(file: PagedFile, count: number): void {
  const header = headerOf(file);
  const agree = header.getUint32(CHANGE_COUNTER) === header.getUint32(CHANGE_COUNTER_COPY);
  header.setUint32(CHANGE_COUNTER, count);
  header.setUint32(CHANGE_COUNTER_COPY, agree ? count : count - 1);
  file.write(new Uint8Array(header.buffer), 0);
}

/** The main database: how files become it, and how what is committed becomes a file again. */
export class MainDatabase {
  /** The connection that every statement runs on. */
  readonly main: Handle;
  /** What `pragma journal_mode` says. In memory there is one journal, whatever the file has. */
  journalMode = 'delete';
  /** A second connection: it sees exactly what is committed, also while `main` is in a transaction. */
  private readonly reader: Handle;
  private readonly file = new PagedFile();
  /** The change counter of the version that was last replaced. */
  private lastCount = 0;
  private committedBytes = 0;
  private savedState = '';
  private isChecked = false;

  constructor(private readonly wasm: SqliteWasm) {
    this.main = new Handle(wasm, 'main', this.file);
    this.reader = new Handle(wasm, 'main');
    // Spilling would lock the reader out in the middle of a transaction.
    for (const pragma of ['journal_mode = memory', 'synchronous = off', 'cache_spill = off']) {
      this.main.query(`pragma ${pragma}`);
    }
    // Each page that misses the cache is a call out to JavaScript.
    this.main.query(`pragma cache_size = -${CACHE_KIB}`);
    this.reader.query('pragma ignore_check_constraints = on');
    this.markSaved();
  }

  /** Differs after each commit that changed the main database. */
  get state(): string {
    return `${this.reader.value('pragma data_version') as number} ${this.journalMode === 'wal'}`;
  }

  /** Differs after any change, of a temp table too. A rollback does not count. */
  get revision(): string {
    const counters = ['select total_changes()', 'pragma temp.schema_version'];
    return [this.state, ...counters.map((sql) => this.main.value(sql))].join();
  }

  get changed(): boolean {
    return this.state !== this.savedState;
  }

  load({ file, beside }: DatabaseSource): void {
    this.main.rollBack();
    // Two versions are not held at once. After a failure the host loads again before it runs anything.
    this.restore(new PagedFile());
    if (!file.isOnDemand) file.fetchAll();
    this.recover(file, beside);
    this.restore(file);
    this.isChecked = false;
    this.markSaved();
  }

  /** What is committed now, for `restore`. */
  snapshot(): PagedFile {
    return this.file.snapshot();
  }

  /** Puts other content under both connections, as another program's commit would. No transaction may be open. */
  restore(file: PagedFile): void {
    if (this.file.size > 0) this.lastCount = headerOf(this.file).getUint32(CHANGE_COUNTER);
    // SQLite drops the pages in its cache when it sees another count.
    if (file.size > 0) setChangeCounter(file, this.lastCount + 1);
    this.file.takeOver(file);
    for (const handle of [this.main, this.reader]) {
      // Two versions may have the same schema cookie, and other tables.
      handle.query('pragma writable_schema = reset');
      handle.query('pragma schema_version');
    }
  }

  /** For work that is a transaction of its own: its pages go to the file as the cache fills, and are held only once. */
  async withSpilling<T>(work: () => Promise<T>): Promise<T> {
    this.main.query('pragma cache_spill = on');
    try {
      return await work();
    } finally {
      this.main.query('pragma cache_spill = off');
    }
  }

  /** The size of the committed database, whose pieces are good until the next statement. */
  export(): number {
    const number = (pragma: string) => this.reader.value(`pragma ${pragma}`) as number;
    const size = number('page_count') * number('page_size');
    if (size > LARGEST_DATABASE_BYTES) throw tooLarge('The database', size, LARGEST_DATABASE_BYTES);
    this.checkOnce();
    this.markSaved();
    return (this.committedBytes = size);
  }

  /** An open transaction does not spill, so the file holds just what is committed. */
  committedPiece(index: number): Uint8Array {
    const piece = this.file.piece(index).subarray(0, this.committedBytes - index * PIECE_BYTES);
    if (index > 0 || this.journalMode !== 'wal') return piece;
    return new Uint8Array(piece).fill(WAL_FORMAT, FORMAT_VERSIONS, FORMAT_VERSIONS + 2);
  }

  private markSaved(): void {
    this.savedState = this.state;
  }

  /** Damage that no statement has met yet: writing would spread it. */
  private checkOnce(): void {
    if (this.isChecked) return;
    let report: unknown;
    try {
      report = this.reader.value('pragma quick_check(1)');
    } catch (error) {
      // A function or collation that only the file's own program has is no damage.
      if (!(error instanceof ToolcribError) || error.code !== 'SQL_ERROR') throw error;
    }
    const [heading, cause] = String(report).split('\n');
    // Pages that nothing uses harm nobody.
    if (heading!.startsWith('***') && !cause?.includes('never used')) throw damaged(`${cause}.`);
    this.isChecked = true;
  }

  /** SQLite itself applies a `-wal` file and rolls back a `-journal`. */
  private recover(file: PagedFile, beside: DatabaseSource['beside']): void {
    const name = 'incoming';
    const isWal = file.piece(0)[FORMAT_VERSIONS] === WAL_FORMAT;
    const others = [...beside].map(([suffix, bytes]) => new Handle(this.wasm, name + suffix, bytes));
    const handle = new Handle(this.wasm, name, file);
    try {
      handle.query('select count(*) from sqlite_schema');
      handle.query('pragma journal_mode = delete');
    } finally {
      for (const each of [handle, ...others]) each.close();
    }
    this.journalMode = isWal ? 'wal' : 'delete';
  }
}
