import { fieldsOf, listOf } from '../../base/json';
import { ToolcribError } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { quoteName, type SqlValue } from '../../model/sql';
import { tokensOf } from '../../model/sql-lexer';
import type { Supervision } from '../../sandbox/guest';
import type { RowSelection } from '../connection';
import type { Database } from '../database';
import type { SqlGuest } from '../sql-guest';
import { readRows, textOf } from '../replies';
import { Rows } from './rows';
import { Table, type Execute } from './table';

export interface Selected {
  rows: Rows;
  /** Each names exactly one row. */
  ids: string[];
}

function idOf(table: Table, values: SqlValue[]): string {
  if (!values.includes(null)) return table.idOf(values);
  const message = `A selected row has no id: its ${table.idColumns.join()} is NULL.`;
  throw new ToolcribError('INVALID_PARAMS', message, { hint: 'Give it one first.' });
}

async function idsWhere(
  database: Database,
  table: Table,
  where: string,
  supervision: Supervision,
): Promise<string[]> {
  const tokens = [...tokensOf(where)];
  if (tokens.length === 0 || tokens.some(({ key, depth }) => key === ';' || depth < 0)) {
    const hint = "Write what would follow `where`, as in status = 'open'.";
    throw new ToolcribError('INVALID_PARAMS', 'The condition must be one SQL expression.', { hint });
  }
  table.requireIds();
  const sql = `select ${table.idColumns.map(quoteName).join()} from ${table.qualifiedName} where (${where}\n)`;
  const { activity, timeoutMs = LIMITS.timeoutMs } = supervision;
  return (await database.execute(sql, [[]], activity, timeoutMs)).rows.map((values) => idOf(table, values));
}

async function fromTable(
  database: Database,
  execute: Execute,
  selection: Extract<RowSelection, { table: string }>,
  supervision: Supervision,
): Promise<Selected> {
  const table = await Table.find(execute, selection.table);
  const ids =
    'where' in selection
      ? await idsWhere(database, table, selection.where, supervision)
      : selection.rowIds.map(String);
  return { rows: new Rows(table, execute), ids };
}

async function fromResult(
  guest: SqlGuest,
  execute: Execute,
  { result, positions }: { result: number; positions: number[] },
  supervision: Supervision,
): Promise<Selected> {
  const reply = fieldsOf(await guest.call('keys', { result, positions }, supervision));
  const table = await Table.find(execute, textOf(reply.table), textOf(reply.schema));
  const test = listOf(reply.columns).map((name) => `${table.column(textOf(name))} is ?`);
  const sql = `select ${table.idColumns.map(quoteName).join()} from ${table.qualifiedName} where ${test.join(' and ')}`;
  const ids: string[] = [];
  for (const key of readRows(reply.rows)) {
    const [id] = (await execute(sql, key)).rows;
    if (!id) {
      throw new ToolcribError('NOT_FOUND', `A selected row is no longer in ${table.name}.`, {
        hint: 'Run the cell again.',
      });
    }
    ids.push(idOf(table, id));
  }
  return { rows: new Rows(table, execute), ids };
}

/** Checks the whole selection before any action runs, since an action may also act outside the database. */
export async function select(
  database: Database,
  execute: Execute,
  selection: RowSelection,
  supervision: Supervision,
): Promise<Selected> {
  const { rows, ids } =
    'result' in selection
      ? await fromResult(database.guest, execute, selection, supervision)
      : await fromTable(database, execute, selection, supervision);
  if (ids.length === 0 && !('where' in selection))
    throw new ToolcribError('INVALID_PARAMS', 'No row is selected.', { hint: 'Select a row.' });
  for (const id of ids) await rows.one(rows.table.whereId(id), `with the id ${id}`);
  return { rows, ids: [...new Set(ids)] };
}
