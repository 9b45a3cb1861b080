// UDFs run in the guest, so its replies are read as untrusted input.
import { fieldsOf } from '../base/json';
import { ToolcribError, type ErrorCode } from '../base/errors';
import { errorFromWire } from '../protocol/rpc';
import type { Page, RowSource, StatementRange, SqlValue, StatementResult, TableInfo } from '../model/sql';
import { fromWire } from '../protocol/sql-values';
import { readFailure } from '../run/reported-failure';
import type { Activity } from '../sandbox/activity';
import type { Udfs } from './udfs';

const GUEST_CODES: readonly ErrorCode[] = [
  'SQL_ERROR',
  'INVALID_DATA',
  'INVALID_SCRIPT',
  'TOO_LARGE',
  'OUT_OF_MEMORY',
];
const REASONS = ['not-a-query', 'several-tables', 'no-table', 'summary', 'read-only'] as const;
const TABLE_KINDS = ['table', 'view', 'virtual'] as const;

export const listOf = (sent: unknown): unknown[] => (Array.isArray(sent) ? sent : []);
export const textOf = (sent: unknown): string => (typeof sent === 'string' ? sent : '');
export const countOf = (sent: unknown): number =>
  Number.isSafeInteger(sent) ? Math.max(0, sent as number) : 0;

export function readRows(sent: unknown): SqlValue[][] {
  const { width: stated, values: flat } = fieldsOf(sent);
  const [width, values] = [countOf(stated), listOf(flat)];
  const rows: SqlValue[][] = [];
  for (let at = 0; width > 0 && at + width <= values.length; at += width) {
    rows.push(values.slice(at, at + width).map(fromWire));
  }
  return rows;
}

export function readPage(sent: unknown): Page {
  const { rows, positions, total, cut } = fieldsOf(sent);
  return {
    rows: readRows(rows),
    positions: listOf(positions).map(countOf),
    total: countOf(total),
    cut: listOf(cut)
      .map(listOf)
      .map(([row, column, length]) => [countOf(row), countOf(column), countOf(length)]),
  };
}

export function readRange(sent: unknown): StatementRange {
  const { start, end, line } = fieldsOf(sent);
  return { start: countOf(start), end: countOf(end), line: countOf(line) };
}

function readSource(sent: unknown): RowSource {
  const { table, reason } = fieldsOf(sent);
  return typeof table === 'string'
    ? { table }
    : { reason: REASONS.find((known) => known === reason) ?? 'no-table' };
}

export function readResult(sent: unknown, id: number): StatementResult {
  const { span, columns, rowCount, changes, source } = fieldsOf(sent);
  return {
    id,
    span: readRange(span),
    columns: listOf(columns).map(textOf),
    rowCount: countOf(rowCount),
    changes: countOf(changes),
    source: readSource(source),
  };
}

export function readTableInfo(sent: unknown): TableInfo {
  const { name, kind, temporary, columns, indexes, problem } = fieldsOf(sent);
  return {
    name: textOf(name),
    kind: TABLE_KINDS.find((known) => known === kind) ?? 'table',
    temporary: temporary === true,
    columns: listOf(columns)
      .map(fieldsOf)
      .map(({ name, type, notNull, primaryKey }) => ({
        name: textOf(name),
        type: textOf(type),
        notNull: notNull === true,
        primaryKey: primaryKey === true,
      })),
    indexes: listOf(indexes)
      .map(fieldsOf)
      .map(({ name, unique, columns }) => ({
        name: textOf(name),
        unique: unique === true,
        columns: listOf(columns).map((column) => (column === null ? null : textOf(column))),
      })),
    ...(typeof problem === 'string' && { problem }),
  };
}

/** The error of a statement. Where a UDF is at fault, it has the UDF's name and the place in the user's own text. */
export async function readStatementError(
  sent: unknown,
  udfs: Udfs,
  activity: Activity,
): Promise<ToolcribError> {
  const stated = errorFromWire(sent);
  const code = GUEST_CODES.includes(stated.code) ? stated.code : 'SQL_ERROR';
  const udf = textOf(fieldsOf(sent).udf);
  if (!udf) return new ToolcribError(code, stated.message, stated.details);

  const [fault, program] = [udfs.faultOf(udf), udfs.programOf(udf)];
  const { message, details } = fault ?? (program ? await readFailure(sent, program.graph) : stated);
  const named = activity.masker.mask(`${udf}(): ${message}`);
  if (!fault && activity.refusals.length > 0) {
    const hint = 'A UDF can be granted nothing. Do this in a tool or an action.';
    return new ToolcribError('PERMISSION_DENIED', named, { ...details, hint });
  }
  const hint = fault?.hint ?? details.hint ?? 'Correct the UDF, or the arguments that it gets.';
  return new ToolcribError(fault?.code ?? code, named, { ...details, hint: activity.masker.mask(hint) });
}
