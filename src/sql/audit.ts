import { ToolcribError } from '../base/errors';
import { fieldsOf, listOf } from '../base/json';
import { fromWire } from '../protocol/sql-values';
import type { Activity } from '../sandbox/activity';
import { Table, type Execute } from './actions/table';
import type { Audit } from './connection';
import type { Database } from './database';
import { countOf, readStatementError, textOf } from './replies';

const LISTED_ROWS = 10_000;

/** Shows the rows that are there to their validators, each as if it were being inserted. Changes nothing. */
export async function auditRows(
  database: Database,
  activity: Activity,
  timeoutMs?: number,
): Promise<Audit[]> {
  const execute: Execute = (sql, parameters = []) => database.execute(sql, [parameters]);
  const { rows } = await execute(
    "select name from pragma_table_list where schema = 'main' and type = 'table'",
  );
  const names = rows.map(([name]) => String(name).toLowerCase());
  const audits: Audit[] = [];
  for (const { key, table: wanted } of database.scripts.declarations.hooks.filter(
    ({ validates }) => validates,
  )) {
    const script = database.scripts.scriptOf(key)!;
    if (wanted !== undefined && !names.includes(wanted.toLowerCase())) continue;
    if (script.error)
      throw ToolcribError.fromInfo({ ...script.error, message: `${script.name}: ${script.error.message}` });
    const table = await Table.find(execute, wanted ?? '', 'main');
    const request = { key, table: table.name, idColumns: table.idColumns, limit: LISTED_ROWS };
    const reply = fieldsOf(await database.guest.call('audit', request, { activity, timeoutMs }));
    if (reply.failure) throw await readStatementError(reply.failure, database, activity);
    audits.push({
      validator: script.name,
      table: table.name,
      rowCount: countOf(reply.rowCount),
      refusedCount: countOf(reply.refusedCount),
      refused: listOf(reply.refused)
        .map(fieldsOf)
        .map(({ id, message }) => ({
          rowId: table.idOf(listOf(id).map(fromWire)),
          message: activity.masker.mask(textOf(message)),
        })),
    });
  }
  return audits;
}
