// The case of a row action or an event handler: tables in memory before it runs, and what they hold afterwards.
import { ToolcribError } from '../base/errors';
import { kindOf } from '../kinds';
import { failure, type Outcome } from '../model/outcome';
import { scriptId, type Script } from '../model/script';
import { quoteName, type SqlValue } from '../model/sql';
import type { CallOptions } from '../run/call';
import type { Connection } from '../sql/connection';
import { query } from '../sql/query';
import type { Case, CaseParts } from './case';

type Row = Record<string, unknown>;

function literal(value: unknown): string {
  if (value === null) return 'null';
  if (typeof value === 'number' || typeof value === 'boolean') return `${Number(value)}`;
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return `cast(x'${Buffer.from(text).toString('hex')}' as text)`;
}

/** Its columns are those of its rows. `_id`, or else `id`, is its primary key. */
function creation(table: string, rows: Row[]): string[] {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const key = ['_id', 'id'].find((name) => columns.includes(name));
  const type = key && rows.every((row) => Number.isInteger(row[key])) ? ' integer' : '';
  const list = columns.map((name) => quoteName(name) + (name === key ? `${type} primary key` : ''));
  return list.length > 0 ? [`create table if not exists ${quoteName(table)} (${list.join()})`] : [];
}

function insertion(table: string, row: Row): string {
  const values = `(${Object.keys(row).map(quoteName).join()}) values (${Object.values(row).map(literal).join()})`;
  return `insert into ${quoteName(table)} ${Object.keys(row).length > 0 ? values : 'default values'}`;
}

function jsonOf(value: SqlValue): unknown {
  if (value instanceof Uint8Array) return Buffer.from(value).toString('hex');
  return typeof value === 'bigint' || value === Infinity || value === -Infinity ? `${value}` : value;
}

async function execute(connection: Connection, cells: string[], options: CallOptions) {
  const outcome = await query(
    connection,
    cells.map((text) => ({ text })),
    options,
  );
  if (outcome.ok) return outcome.value;
  const { code, message } = outcome.error;
  // Another code than the action's own failures have, so that no case can expect it by mistake.
  throw new ToolcribError(code === 'SQL_ERROR' ? 'INVALID_DATA' : code, `The case's tables: ${message}`, {
    hint: 'Correct "before" or "setup". A table without rows needs a `create table` in "setup".',
  });
}

/** The value is `{ after, returned }`: each table of `before` as it is now, and what the action gave for each row. */
export async function runOnTables(
  parts: CaseParts,
  script: Script,
  { before = {}, setup = '', rowIds, params }: Case,
  options: CallOptions,
): Promise<Outcome> {
  const startedAt = performance.now();
  const tables = Object.keys(before);
  const connection = (await parts.sql()).connect({ isolated: true });
  try {
    if (tables[0] === undefined) {
      throw new ToolcribError('INVALID_DATA', `${script.name} runs on rows, so its case needs "before".`, {
        hint: 'Give it a table: "before": { "orders": [{ "id": 1, "total": 5 }] }.',
      });
    }
    const filling = Object.entries(before).flatMap(([table, rows]) => [
      ...creation(table, rows),
      ...rows.map((row) => insertion(table, row)),
    ]);
    const selects = tables.map((table) => `select * from ${quoteName(table)}`);
    await execute(connection, [setup, [...filling, ...selects].join(';\n')].filter(Boolean), options);
    const { id, rowCount } = (await connection.run(selects[0]!, options)).results[0] ?? {
      id: 0,
      rowCount: 0,
    };
    const selection = rowIds
      ? { table: tables[0], rowIds: rowIds.map(String) }
      : { result: id, positions: Array.from({ length: rowCount }, (_, at) => at) };
    const outcome =
      kindOf(parts.known(script)).runsOn === 'commit'
        ? await connection.tryHandler(await parts.catalog.resolve(scriptId(script)), params ?? {}, options)
        : await connection.runAction(scriptId(script), selection, options);
    if (!outcome.ok) return outcome;
    const results = await execute(connection, selects, options);
    const after = results.map(
      ({ columns, rows }, at) =>
        [
          tables[at]!,
          rows.map((row) => Object.fromEntries(columns.map((name, column) => [name, jsonOf(row[column]!)]))),
        ] as const,
    );
    return { ...outcome, value: { after: Object.fromEntries(after), returned: outcome.value } };
  } catch (error) {
    return failure(error, startedAt);
  } finally {
    await connection.close();
  }
}
