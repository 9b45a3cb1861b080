import { ToolcribError } from '../../../base/errors';
import { tooLarge } from '../../../protocol/frames';
import { LARGEST_DATABASE_BYTES, type FileSuffix } from '../../../protocol/sql-guest';
import { damaged, Handle, type SqliteWasm } from './handle';

// Offsets in the header of a database file.
const FORMAT_VERSIONS = 18;
const SCHEMA_COOKIE = 40;
const WAL_FORMAT = 2;
const CACHE_KIB = 64 * 1024;

/** The main database: how files become it, and how what is committed becomes a file again. */
export class MainDatabase {
  /** The connection that every statement runs on. */
  readonly main: Handle;
  /** What `pragma journal_mode` says. In memory there is one journal, whatever the file has. */
  journalMode = 'delete';
  /** A second connection: it sees exactly what is committed, also while `main` is in a transaction. */
  private readonly reader: Handle;
  private savedState = '';
  private isChecked = false;

  constructor(
    private readonly wasm: SqliteWasm,
    files: Map<FileSuffix, Uint8Array>,
  ) {
    this.main = this.open('main', files);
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

  reload(files: Map<FileSuffix, Uint8Array>): void {
    this.main.rollBack();
    const incoming = this.open('incoming', files);
    try {
      this.restore(incoming, 'main');
    } finally {
      incoming.close();
    }
    this.isChecked = false;
    this.markSaved();
  }

  restore(source: Handle, schema: string): void {
    this.main.query('pragma cache_spill = on');
    try {
      this.main.copyFrom(source, 'main', schema);
    } finally {
      this.main.query('pragma cache_spill = off');
    }
  }

  /** The committed database, as a file. */
  export(): Uint8Array {
    const number = (pragma: string) => this.reader.value(`pragma ${pragma}`) as number;
    const size = number('page_count') * number('page_size');
    if (size > LARGEST_DATABASE_BYTES) throw tooLarge('The database', size, LARGEST_DATABASE_BYTES);
    this.checkOnce();
    const bytes = this.reader.export();
    if (bytes.length > 0) {
      if (this.journalMode === 'wal') bytes.fill(WAL_FORMAT, FORMAT_VERSIONS, FORMAT_VERSIONS + 2);
      new DataView(bytes.buffer, bytes.byteOffset).setInt32(SCHEMA_COOKIE, number('schema_version'));
    }
    this.markSaved();
    return bytes;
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
  private open(name: string, files: Map<FileSuffix, Uint8Array>): Handle {
    const isWal = files.get('')?.[FORMAT_VERSIONS] === WAL_FORMAT;
    const beside = [...files].flatMap(([suffix, bytes]) =>
      suffix ? [new Handle(this.wasm, name + suffix, bytes)] : [],
    );
    const handle = new Handle(this.wasm, name, files.get(''));
    try {
      handle.query('select count(*) from sqlite_schema');
      handle.query('pragma journal_mode = delete');
    } catch (error) {
      handle.close();
      throw error;
    } finally {
      for (const file of beside) file.close();
    }
    this.journalMode = isWal ? 'wal' : 'delete';
    return handle;
  }
}
