import { quoteName, type RowSource } from '../../../model/sql';
import type { TableKey } from '../../../protocol/sql-guest';
import { unquoted, verbOf, type Statement, type Token } from '../../../model/sql-lexer';
import type { Functions } from './functions';
import type { Handle } from './handle';
import { sourcesOf, type TableColumn } from './select-list';

type Reason = NonNullable<RowSource['reason']>;

/** The same query with the table's key as its last columns, or why its rows are not rows of one table. */
export type Tracing =
  { sql: string; key: TableKey; sources: (string | null)[]; reason?: undefined } | { reason: Reason };

const AGGREGATE =
  /^(avg|count|sum|total|min|max|median|percentile\w*|group_concat|string_agg|jsonb?_group_\w+)$/;
const COMPOUNDS = ['union', 'intersect', 'except'];
const AFTER_FROM = ['where', 'group', 'having', 'window', 'order', 'limit'];

function closerOf(tokens: Token[], opener: number): number {
  let at = opener + 1;
  while (at < tokens.length && tokens[at]!.depth > tokens[opener]!.depth) at++;
  return at;
}

/** An aggregate in a subquery, or over a window, leaves the rows as they are. */
function aggregates(text: string, list: Token[], functions: Functions): boolean {
  for (let at = 0; at < list.length; at++) {
    const { key, depth } = list[at]!;
    if (key === '(' && ['select', 'with'].includes(list[at + 1]?.key ?? '')) at = closerOf(list, at);
    if (list[at + 1]?.key !== '(') continue;
    if (!(functions.isAggregate(unquoted(text, list[at]!)) ?? AGGREGATE.test(key))) continue;
    let end = closerOf(list, at + 1);
    const takesSeveral = list.slice(at, end).some((token) => token.key === ',' && token.depth === depth + 1);
    if (list[end + 1]?.key === 'filter') end = closerOf(list, end + 2);
    if (list[end + 1]?.key !== 'over' && !(takesSeveral && (key === 'min' || key === 'max'))) return true;
  }
  return false;
}

function keyOf(handle: Handle, table: string, schema: string | null): TableKey | Reason {
  const [found] = handle.records<{ schema: string; name: string; type: string; wr: number }>(
    `select * from pragma_table_list(?1) where schema = coalesce(?2, schema) collate nocase
     order by schema = 'temp' desc, schema = 'main' desc`,
    table,
    schema,
  );
  if (!found) return 'no-table';
  const isOwn = ['main', 'temp'].includes(found.schema) && !found.name.startsWith('sqlite_');
  if (!isOwn || !['table', 'virtual'].includes(found.type)) return 'read-only';
  const all = handle.records<{ name: string; pk: number }>(
    'select name, pk from pragma_table_xinfo(?, ?) order by pk',
    found.name,
    found.schema,
  );
  const rowid = ['rowid', '_rowid_', 'oid'].filter(
    (alias) => !all.some(({ name }) => name.toLowerCase() === alias),
  );
  const columns = found.wr ? all.filter(({ pk }) => pk > 0).map(({ name }) => name) : rowid.slice(0, 1);
  return columns.length > 0 ? { schema: found.schema, table: found.name, columns } : 'read-only';
}

export function traceRows(text: string, statement: Statement, handle: Handle, functions: Functions): Tracing {
  const verb = verbOf(statement);
  if (verb.key !== 'select') return { reason: verb.key === 'values' ? 'no-table' : 'not-a-query' };
  const outer = statement.tokens.filter(({ depth }) => depth === 0);
  const query = outer.slice(outer.indexOf(verb));
  if (query.some(({ key }) => COMPOUNDS.includes(key))) return { reason: 'several-tables' };
  const from = query.findIndex(({ key }, at) => key === 'from' && query[at - 1]!.key !== 'distinct');
  if (from < 0) return { reason: 'no-table' };

  const rest = query.slice(from + 1);
  const clauseEnd = rest.findIndex(({ key }) => AFTER_FROM.includes(key));
  const clause = clauseEnd < 0 ? rest : rest.slice(0, clauseEnd);
  if (clause.some(({ key }) => key === ',' || key === 'join')) return { reason: 'several-tables' };
  if (clause.length === 0 || clause.some(({ key }) => key === '(')) return { reason: 'no-table' };

  const fromStart = query[from]!.start;
  const list = statement.tokens.filter(({ start }) => start > verb.start && start < fromStart);
  if (
    query[1]?.key === 'distinct' ||
    rest.some(({ key }) => key === 'group') ||
    aggregates(text, list, functions)
  ) {
    return { reason: 'summary' };
  }

  const [first, dot, second] = clause.map((token) => unquoted(text, token));
  const [schema, table] = dot === '.' && second ? [first!, second] : [null, first!];
  const isCommonTable = (token: Token) => unquoted(text, token).toLowerCase() === table.toLowerCase();
  if (!schema && outer.slice(0, outer.indexOf(verb)).some(isCommonTable)) return { reason: 'no-table' };
  const key = keyOf(handle, table, schema);
  if (typeof key === 'string') return { reason: key };
  const added = key.columns.map((name) => `, ${quoteName(name)}`).join('');
  const columns = handle.records<TableColumn>(
    'select name, hidden from pragma_table_xinfo(?, ?)',
    key.table,
    key.schema,
  );
  return {
    key,
    sources: sourcesOf(text, list, columns),
    sql: `${text.slice(statement.start, fromStart)}${added} ${text.slice(fromStart, statement.end)}`,
  };
}
