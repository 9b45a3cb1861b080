import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ToolcribError } from '../base/errors';
import { statOf } from '../base/real-path';
import type { Observer } from '../model/outcome';
import type { SqlValue } from '../model/sql';
import { stampOf } from '../store/file-snapshot';
import type { CellOptions, Imported } from './connection';
import type { TableImport } from './query-types';
import type { Database } from './database';
import { fillTable } from './fill-table';
import { tableNameOf } from '../import/names';
import { TableReader, withTableReader } from '../import/table-reader';

interface Filled {
  /** The import, and the state that its file was in. Absent once the rows were rolled back. */
  source?: unknown;
  /** Set where it was filled in an open transaction: the `temp.user_version` that a rollback takes with it. */
  version?: number;
}

/** The temp tables that a connection's imports have filled. Each follows its file and its choices. */
export class TempImports {
  /** By the table's name in lower case. */
  private readonly filled = new Map<string, Filled>();
  private lastVersion = 0;

  constructor(
    private readonly database: Database,
    private readonly root: string,
    private readonly onImported: (imported: Imported) => void,
  ) {}

  async update({ imports = [], onImportError, timeoutMs }: CellOptions, observer: Observer): Promise<void> {
    await this.noticeRollback();
    const taken = new Map<string, TableImport>();
    for (const given of imports) {
      const table = given.table ?? tableNameOf(given.path);
      const entry = { ...given, path: path.resolve(this.root, given.path), table };
      const first = taken.get(table.toLowerCase());
      if (!first) taken.set(table.toLowerCase(), entry);
      try {
        if (!first) await this.fill(entry, { ...observer, timeoutMs });
        else if (!isDeepStrictEqual(first, entry)) throw namedTwice(table, first, entry);
      } catch (thrown) {
        if (!onImportError || observer.signal?.aborted || !this.database.isRunning) throw thrown;
        onImportError(ToolcribError.from(thrown), entry);
      }
    }
  }

  /** For when the guest has ended, and its temp tables with it. */
  forget(): void {
    this.filled.clear();
  }

  private async fill(
    entry: TableImport & { table: string },
    observer: Observer & { timeoutMs?: number },
  ): Promise<void> {
    const { path: file, table, ...choices } = entry;
    const source = [entry, stampOf(statOf(file))];
    const before = this.filled.get(table.toLowerCase());
    if (isDeepStrictEqual(before?.source, source)) return;
    const isThere = "select 1 from pragma_table_list(?) where schema = 'temp'";
    const replace = before !== undefined && (await this.valueOf(isThere, table)) === 1;
    const options = { ...choices, ...observer, table, replace, temporary: true };
    const imported = await withTableReader(new TableReader(file, options), (reader) =>
      fillTable(this.database, reader, options),
    );
    const version = this.database.inTransaction ? ++this.lastVersion : undefined;
    if (version) await this.valueOf(`pragma temp.user_version = ${version}`);
    this.filled.set(table.toLowerCase(), { source, version });
    this.onImported(imported);
  }

  private async noticeRollback(): Promise<void> {
    const atRisk = [...this.filled].filter(([, { version }]) => version);
    if (atRisk.length === 0) return;
    const kept = Number(await this.valueOf('pragma temp.user_version'));
    for (const [name, { version = 0 }] of atRisk) if (version > kept) this.filled.set(name, {});
  }

  private async valueOf(sql: string, ...parameters: SqlValue[]): Promise<SqlValue | undefined> {
    return (await this.database.execute(sql, [parameters])).rows[0]?.[0];
  }
}

function namedTwice(table: string, first: TableImport, second: TableImport): ToolcribError {
  const message = `There is already a table ${table}, from ${first.path}, so ${second.path} was not imported.`;
  return new ToolcribError('SQL_ERROR', message, {
    hint: 'Import it under another name, as in `data.csv as other`.',
    scriptCode: 'TABLE_EXISTS',
  });
}
