import { ToolcribError } from '../base/errors';
import { fieldsOf, listOf } from '../base/json';
import { quoteName, type SqlValue } from '../model/sql';
import { fromWire } from '../protocol/sql-values';
import type { Activity } from '../sandbox/activity';
import type { EditableColumns, RowEdit } from './connection';
import type { Database } from './database';
import { readRows, readStatementError, textOf } from './replies';

interface Target extends EditableColumns {
  qualifiedName: string;
  /** Finds the row that has a key. */
  where: string;
  keys: SqlValue[][];
}

export interface EditLimits {
  activity: Activity;
  timeoutMs: number;
}

/** Fails where a row is no longer as the result has it. */
export async function targetOf(
  database: Database,
  result: number,
  positions: number[],
  limits?: EditLimits,
): Promise<Target> {
  const reply = fieldsOf(await database.guest.call('keys', { result, positions }, limits));
  const [schema, table] = [textOf(reply.schema), textOf(reply.table)];
  const info = 'select name, type from pragma_table_xinfo(?, ?) where hidden = 0';
  const { rows } = await database.execute(info, [[table, schema]]);
  return {
    qualifiedName: `${quoteName(schema)}.${quoteName(table)}`,
    where: listOf(reply.columns)
      .map((name) => `${quoteName(textOf(name))} is ?`)
      .join(' and '),
    keys: readRows(reply.rows),
    sources: listOf(reply.sources).map((name) => (typeof name === 'string' ? name : null)),
    columns: rows.map(([name, type]) => ({ name: String(name), type: String(type) })),
  };
}

/** SQLite converts text by the column's type. Only a column that has none needs a guess. */
function plainValue(text: string, type: string): SqlValue {
  if (/char|clob|text/i.test(type)) return text;
  if (text.trim() === '') return null;
  const isNumber = Number.isFinite(Number(text)) && String(Number(text)) === text;
  return isNumber && /^(any|blob)?$/i.test(type) ? Number(text) : text;
}

async function valueFor(
  database: Database,
  target: Target,
  column: string,
  text: string | null,
  limits: EditLimits,
) {
  const type = target.columns.find(({ name }) => name === column)?.type;
  if (type === undefined)
    throw new ToolcribError('NOT_FOUND', `There is no column ${column}.`, { hint: 'Run the cell again.' });
  if (text === null) return null;
  const { value, failure } = fieldsOf(await database.guest.call('parse', { type, text }, limits));
  if (failure) throw await readStatementError(failure, database, limits.activity);
  return value === undefined ? plainValue(text, type) : fromWire(value);
}

async function statementFor(
  database: Database,
  edit: RowEdit,
  limits: EditLimits,
): Promise<[string, SqlValue[][]]> {
  const positions = edit.op === 'insert' ? [] : edit.op === 'update' ? [edit.position] : edit.positions;
  const target = await targetOf(database, edit.result, positions, limits);
  const { qualifiedName, where, keys } = target;
  if (edit.op === 'delete') return [`delete from ${qualifiedName} where ${where}`, keys];
  if (edit.op === 'update') {
    const column = target.sources[edit.column];
    if (!column) {
      const hint = 'Select the column itself, or change it with an update statement.';
      throw new ToolcribError('INVALID_PARAMS', 'This column is computed, so it cannot be edited.', { hint });
    }
    const value = await valueFor(database, target, column, edit.text, limits);
    return [`update ${qualifiedName} set ${quoteName(column)} = ? where ${where}`, [[value, ...keys[0]!]]];
  }
  const [names, values]: [string[], SqlValue[]] = [Object.keys(edit.texts), []];
  for (const name of names) values.push(await valueFor(database, target, name, edit.texts[name]!, limits));
  const list = `(${names.map(quoteName).join()}) values (${names.map(() => '?').join()})`;
  return [`insert into ${qualifiedName} ${names.length > 0 ? list : 'default values'}`, [values]];
}

/** Makes one change to the table behind a result, so that it can be undone, and saves. */
export async function applyEdit(database: Database, edit: RowEdit, limits: EditLimits): Promise<void> {
  if (database.inTransaction) {
    throw new ToolcribError('SQL_ERROR', 'Rows cannot be edited while a transaction is open.', {
      hint: 'Run `commit` or `rollback` first.',
    });
  }
  const [sql, bindings] = await statementFor(database, edit, limits);
  try {
    await database.guest.call('beginUndoable', {});
    await database.execute(sql, bindings, limits.activity, limits.timeoutMs);
    await database.guest.call('commitUndoable', {});
    await database.save();
  } catch (error) {
    await database.abandon();
    throw error;
  }
}
