// Just enough reading of half-typed SQL to complete a name or find a comment.
import type { ChartKind } from '../../../protocol/grid';
import { quoteName, type TableInfo } from '../../../model/sql';
import { statementsOf, tokensOf, unquoted, type Token } from '../../../model/sql-lexer';

/** Keywords that SQLite never takes for a bare name, and those that start a join. */
const RESERVED = new Set(
  `add all alter and as autoincrement between case check collate commit constraint create cross default deferrable
  delete distinct drop else escape except exists foreign from full group having in index inner insert intersect into is
  isnull join left limit natural not nothing notnull null on or order outer primary references returning right select set
  table then to transaction union unique update using values when where`.split(/\s+/),
);
const CHART_LINE = /^--\s*chart\s*:\s*(bar|line|point)s?\s*$/i;
const BEFORE_TABLE = new Set(['from', 'join', 'into', 'update', 'table']);

const isWord = ({ kind }: Token) => kind === 'word' || kind === 'name';
const isName = (token: Token) => isWord(token) && !RESERVED.has(token.key);
const lowerCaseName = (sql: string, token: Token) => unquoted(sql, token).toLowerCase();

export function writtenName(name: string): string {
  const isBare = /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) && !RESERVED.has(name.toLowerCase());
  return isBare ? name : quoteName(name);
}

/** The name at `offset`, in lower case, where it is called as a function. */
export function calledNameAt(sql: string, offset: number): string | undefined {
  const tokens = [...tokensOf(sql, true)];
  const index = tokens.findIndex((token) => isWord(token) && token.start <= offset && offset <= token.end);
  return index >= 0 && tokens[index + 1]?.key === '(' ? lowerCaseName(sql, tokens[index]!) : undefined;
}

/** Outputs are not stored, so a comment such as `-- chart: bar` is how a notebook keeps a chart. */
export function chartAskedIn(statement: string): ChartKind | undefined {
  const asked = [...tokensOf(statement, true)]
    .map(({ start, end }) => CHART_LINE.exec(statement.slice(start, end))?.[1]?.toLowerCase())
    .find(Boolean);
  return asked === 'point' ? 'scatter' : (asked as ChartKind | undefined);
}

/** Whether a statement names the table, other than to drop or rename it, which frees the name. */
export function usesTable(sql: string, table: string): boolean {
  return [...statementsOf(sql)].some(
    ({ tokens }) =>
      !['drop', 'alter'].includes(tokens[0]!.key) &&
      tokens.some((token) => isWord(token) && lowerCaseName(sql, token) === table.toLowerCase()),
  );
}

interface Candidates {
  /** Where the name that is being typed starts and ends. */
  start: number;
  end: number;
  tables: TableInfo[];
  /** The tables whose columns fit. */
  columnsOf: TableInfo[];
  functions: boolean;
}

function isInsideText({ kind, start, end, isOpen }: Token, offset: number): boolean {
  return (
    (kind === 'string' || kind === 'comment') &&
    start < offset &&
    (offset < end || (!!isOpen && offset === end))
  );
}

function statementAround(tokens: Token[], offset: number): Token[] {
  const first = tokens.findLastIndex(({ key, end }) => key === ';' && end <= offset) + 1;
  const last = tokens.findIndex(({ key, start }) => key === ';' && start >= offset);
  return tokens.slice(first, last < 0 ? undefined : last).filter(({ kind }) => kind !== 'comment');
}

/** Each table that the statement names, under its name and under its alias. */
function tablesIn(sql: string, statement: Token[], tables: TableInfo[]): Map<string, TableInfo> {
  const byName = new Map(tables.map((table) => [table.name.toLowerCase(), table]));
  const named = new Map<string, TableInfo>();
  statement.forEach((token, index) => {
    const table = isName(token) && byName.get(lowerCaseName(sql, token));
    if (!table) return;
    named.set(table.name.toLowerCase(), table);
    const alias = statement[index + (statement[index + 1]?.key === 'as' ? 2 : 1)];
    if (alias && isName(alias)) named.set(lowerCaseName(sql, alias), table);
  });
  return named;
}

/** What may be typed at `offset`. Undefined inside a string or a comment. */
export function candidatesAt(sql: string, offset: number, tables: TableInfo[]): Candidates | undefined {
  const tokens = [...tokensOf(sql, true)];
  if (tokens.some((token) => isInsideText(token, offset))) return undefined;
  const statement = statementAround(tokens, offset);
  const typed = statement.find((token) => isWord(token) && token.start < offset && offset <= token.end);
  const none = { start: typed?.start ?? offset, end: typed?.end ?? offset, tables: [], columnsOf: [] };
  const [previous, beforeThat] = statement.filter(({ end }) => end <= none.start).reverse();
  const others = statement.filter((token) => token !== typed);
  const named = tablesIn(sql, others, tables);

  if (previous?.key === '.') {
    const qualifier = beforeThat ? lowerCaseName(sql, beforeThat) : '';
    const table = named.get(qualifier);
    if (table) return { ...none, columnsOf: [table], functions: false };
    const inSchema = ({ temporary }: TableInfo) => qualifier === (temporary ? 'temp' : 'main');
    return { ...none, tables: tables.filter(inSchema), functions: false };
  }
  if (previous && BEFORE_TABLE.has(previous.key)) return { ...none, tables, functions: false };
  return {
    ...none,
    tables,
    columnsOf: named.size > 0 ? [...new Set(named.values())] : tables,
    functions: true,
  };
}
