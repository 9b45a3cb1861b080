import path from 'node:path';
import { ToolcribError } from '../base/errors';
import { counted } from '../base/words';
import { quoteName } from '../model/sql';
import { REFUSED } from '../protocol/sql-guest';
import { Activity } from '../sandbox/activity';
import type { Imported, ImportOptions } from './connection';
import type { Database } from './database';
import { constraintsOf } from '../import/constraints';
import type { TableReader } from '../import/table-reader';

/** Makes a table from a file, whole or not at all. The caller saves. */
export async function fillTable(
  database: Database,
  reader: TableReader,
  options: ImportOptions,
): Promise<Imported> {
  const { signal, temporary, replace, onProgress } = options;
  const { file } = reader;
  const { name, columns, rowCount, detected } = await reader.summary();
  const table = options.table ?? name;
  const qualifiedName = `${temporary ? 'temp' : 'main'}.${quoteName(table)}`;
  // The signal is only checked between batches, so that cancelling an import does not kill the guest.
  const execute = database.execute.bind(database);
  // A validator may never return, though.
  const hasValidator = database.scripts.declarations.hooks.some(({ validates }) => validates);
  const activity = new Activity({ onLog: options.onLog, signal: hasValidator ? signal : undefined });

  // In any schema: a temp table would hide the real one, and swallow the changes meant for it.
  const existing = await execute("select 1 from pragma_table_list(?) where schema in ('main', 'temp')", [
    [table],
  ]);
  if (existing.rows.length > 0 && !replace) {
    throw new ToolcribError('SQL_ERROR', `There is already a table ${table}, so ${file} was not imported.`, {
      hint: 'Import it under another name, as in `data.csv as other`, or drop that table.',
      scriptCode: 'TABLE_EXISTS',
    });
  }

  if (existing.rows.length > 0 && !temporary) {
    const lost = await constraintsOf(table, async (sql) => (await execute(sql)).rows);
    if (lost.length > 0) detected.push(`the replaced table's constraints are gone: ${lost.join(', ')}`);
  }

  await execute('savepoint toolcrib_import');
  try {
    await execute(`drop table if exists ${qualifiedName}`);
    await execute(
      `create table ${qualifiedName} (${columns.map(({ name, type }) => `${quoteName(name)} ${type}`).join(', ')})`,
    );
    const insert = `insert into ${qualifiedName} values (${columns.map(() => '?').join(', ')})`;
    for (let step = 0; step < rowCount;) {
      const batch = await reader.batch();
      signal?.throwIfAborted();
      if (step > 0) onProgress?.({ step, total: rowCount, message: `Importing ${table}` });
      await execute(insert, batch.bytes, activity, options.timeoutMs).catch(
        (error: ToolcribError & { binding?: number }) => {
          if (error.details?.scriptCode !== REFUSED) throw error;
          const message = `Row ${step + (error.binding ?? 0) + 1} of ${path.basename(file)}: ${error.message}`;
          throw new ToolcribError(error.code, message, error.details);
        },
      );
      step += batch.rowCount;
    }
    await execute('release toolcrib_import');
  } catch (error) {
    // Releasing the outermost savepoint would commit, and so count as a change.
    const steps = database.inTransaction
      ? ['rollback to toolcrib_import', 'release toolcrib_import']
      : ['rollback'];
    for (const sql of steps) await execute(sql).catch(() => undefined);
    throw error;
  }
  return { table, rowCount, detected };
}

export function describeImport({ table, rowCount, detected }: Imported): string {
  return `Imported ${counted(rowCount, 'row')} as ${table} (${detected.join('; ')}).`;
}
