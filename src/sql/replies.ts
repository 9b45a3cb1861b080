// UDFs run in the guest, so its replies are read as untrusted input.
import { fieldsOf, listOf } from '../base/json';
import { ToolcribError, type ErrorCode } from '../base/errors';
import { kindOf } from '../kinds';
import { definitionOf } from '../model/script';
import { REFUSED } from '../protocol/sql-guest';
import { errorFromWire } from '../protocol/rpc';
import type { Page, RowSource, StatementRange, SqlValue, StatementResult, TableInfo } from '../model/sql';
import { fromWire } from '../protocol/sql-values';
import { readFailure } from '../run/reported-failure';
import type { Activity } from '../sandbox/activity';
import type { SqlScripts } from './scripts';
import type { ToolCalls } from './tool-calls';

const GUEST_CODES: readonly ErrorCode[] = [
  'SQL_ERROR',
  'INVALID_DATA',
  'INVALID_SCRIPT',
  'TOO_LARGE',
  'OUT_OF_MEMORY',
];
const REASONS = ['not-a-query', 'several-tables', 'no-table', 'summary', 'read-only'] as const;
const TABLE_KINDS = ['table', 'view', 'virtual'] as const;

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
  const { rows, positions, total, cut, formatted } = fieldsOf(sent);
  return {
    rows: readRows(rows),
    positions: listOf(positions).map(countOf),
    total: countOf(total),
    cut: listOf(cut)
      .map(listOf)
      .map(([row, column, length]) => [countOf(row), countOf(column), countOf(length)]),
    ...(formatted !== undefined && {
      formatted: listOf(formatted)
        .map(listOf)
        .map(([row, column, text]) => [countOf(row), countOf(column), textOf(text)]),
    }),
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

/** The error of a statement. Where a script is at fault, it has the script's name and the place in the user's own text. */
export async function readStatementError(
  sent: unknown,
  { scripts, tools }: { scripts: SqlScripts; tools: ToolCalls },
  activity: Activity,
): Promise<ToolcribError> {
  const stated = errorFromWire(sent);
  const code = GUEST_CODES.includes(stated.code) ? stated.code : 'SQL_ERROR';
  const { script: sentKey, isTool, table } = fieldsOf(sent);
  if (isTool === true && tools.failure) return tools.failure;
  const key = textOf(sentKey);
  if (!key) return new ToolcribError(code, stated.message, stated.details);

  const [fault, program, script] = [scripts.faultOf(key), scripts.programOf(key), scripts.scriptOf(key)];
  const { message, details } = fault ?? (program ? await readFailure(sent, program.graph) : stated);
  const mask = (text: string) => activity.masker.mask(text);
  if (script && details.scriptCode === REFUSED) {
    const problems = details.problems?.map(({ path, message }) => ({ path, message: mask(message) }));
    const hint = `The validator ${script.name} refused this row of ${textOf(table)}. Correct the row.`;
    return new ToolcribError(code, mask(message), { hint, problems, scriptCode: REFUSED });
  }
  const { noun = 'a UDF', sqlFunction = true } = script ? kindOf(script) : {};
  const named = mask(`${script?.name ?? key}${sqlFunction ? '()' : ''}: ${message}`);
  const location = details.location ?? (script && definitionOf(script));
  if (!fault && activity.refusals.length > 0) {
    const hint = `A${noun.slice(1)} can be granted nothing. Do this in a tool or an action.`;
    return new ToolcribError('PERMISSION_DENIED', named, { ...details, location, hint });
  }
  const advice = `Correct the ${noun.replace(/^an? /, '')}, or the ${sqlFunction ? 'arguments' : 'values'} that it gets.`;
  const hint = fault?.hint ?? details.hint ?? advice;
  return new ToolcribError(fault?.code ?? code, named, { ...details, location, hint: mask(hint) });
}
