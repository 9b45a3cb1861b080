import { fieldsOf } from '../../base/json';
import { ToolcribError } from '../../base/errors';
import { quoteName } from '../../model/sql';
import type { Supervision } from '../../sandbox/guest';
import type { RowSelection } from '../connection';
import type { SqlGuest } from '../sql-guest';
import { listOf, readRows, textOf } from '../replies';
import { Rows } from './rows';
import { Table, type Execute } from './table';

export interface Selected {
  rows: Rows;
  /** Each names exactly one row. */
  ids: string[];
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
    if (id.includes(null)) {
      const message = `A selected row has no id: its ${table.idColumns.join()} is NULL.`;
      throw new ToolcribError('INVALID_PARAMS', message, { hint: 'Give it one first.' });
    }
    ids.push(table.idOf(id));
  }
  return { rows: new Rows(table, execute), ids };
}

/** Checks the whole selection before any action runs, since an action may also act outside the database. */
export async function select(
  guest: SqlGuest,
  execute: Execute,
  selection: RowSelection,
  supervision: Supervision,
): Promise<Selected> {
  const { rows, ids } =
    'result' in selection
      ? await fromResult(guest, execute, selection, supervision)
      : {
          rows: new Rows(await Table.find(execute, selection.table), execute),
          ids: selection.rowIds.map(String),
        };
  if (ids.length === 0)
    throw new ToolcribError('INVALID_PARAMS', 'No row is selected.', { hint: 'Select a row.' });
  for (const id of ids) await rows.one(rows.table.whereId(id), `with the id ${id}`);
  return { rows, ids: [...new Set(ids)] };
}
