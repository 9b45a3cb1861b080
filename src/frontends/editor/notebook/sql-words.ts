// Just enough reading of half-typed SQL to complete a name or find a comment.
import type { ChartKind } from '../../../protocol/grid';
import { quoteName, type TableInfo } from '../../../model/sql';
import { statementsOf, unquoted } from '../../../model/sql-lexer';

const NAME = String.raw`[\p{L}_][\p{L}\p{N}_$]*|"(?:[^"]|"")*"|\[[^\]]*\]|\x60[^\x60]*\x60`;
const PROSE = String.raw`'(?:[^']|'')*(?:'|$)|--[^\n]*|/\*[^]*?(?:\*/|$)`;
const TOKEN = new RegExp(`(?<prose>${PROSE})|(?<name>${NAME})|\\S`, 'gu');

/** Keywords that SQLite never takes for a bare name, and those that start a join. */
const RESERVED = new Set(
  `add all alter and as autoincrement between case check collate commit constraint create cross default deferrable
  delete distinct drop else escape except exists foreign from full group having in index inner insert intersect into is
  isnull join left limit natural not nothing notnull null on or order outer primary references returning right select set
  table then to transaction union unique update using values when where`.split(/\s+/),
);
const CHART_LINE = /^--\s*chart\s*:\s*(bar|line|point)s?\s*$/;
const BEFORE_TABLE = new Set(['from', 'join', 'into', 'update', 'table']);

interface Token {
  /** Lower case, without quotes. */
  text: string;
  kind: 'name' | 'keyword' | 'prose' | 'mark';
  start: number;
  end: number;
}

function tokensOf(sql: string): Token[] {
  return [...sql.matchAll(TOKEN)].map(({ 0: written, index: start, groups }) => {
    const lower = written.toLowerCase();
    const word = RESERVED.has(lower) ? 'keyword' : 'name';
    const kind = groups?.prose ? 'prose' : groups?.name ? word : 'mark';
    const isQuoted = kind === 'name' && /^["[`]/.test(written);
    const text = isQuoted ? lower.slice(1, -1).replaceAll('""', '"') : lower;
    return { text, kind, start, end: start + written.length };
  });
}

export function writtenName(name: string): string {
  const isBare = /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) && !RESERVED.has(name.toLowerCase());
  return isBare ? name : quoteName(name);
}

/** The name at `offset`, in lower case, where it is called as a function. */
export function calledNameAt(sql: string, offset: number): string | undefined {
  const tokens = tokensOf(sql);
  const isWord = ({ kind }: Token) => kind === 'name' || kind === 'keyword';
  const index = tokens.findIndex((token) => isWord(token) && token.start <= offset && offset <= token.end);
  return index >= 0 && tokens[index + 1]?.text === '(' ? tokens[index]?.text : undefined;
}

/** Outputs are not stored, so a comment such as `-- chart: bar` is how a notebook keeps a chart. */
export function chartAskedIn(statement: string): ChartKind | undefined {
  const asked = tokensOf(statement)
    .map(({ kind, text }) => kind === 'prose' && CHART_LINE.exec(text)?.[1])
    .find(Boolean);
  return asked === 'point' ? 'scatter' : (asked as ChartKind | undefined);
}

/** Whether a statement names the table, other than to drop or rename it, which frees the name. */
export function usesTable(sql: string, table: string): boolean {
  return [...statementsOf(sql)].some(
    ({ tokens }) =>
      !['drop', 'alter'].includes(tokens[0]!.key) &&
      tokens.some(
        (token) => token.kind !== 'string' && unquoted(sql, token).toLowerCase() === table.toLowerCase(),
      ),
  );
}

export interface Candidates {
  /** Where the name that is being typed starts and ends. */
  start: number;
  end: number;
  tables: TableInfo[];
  /** The tables whose columns fit. */
  columnsOf: TableInfo[];
  functions: boolean;
}

function isInsideProse({ kind, text, start, end }: Token, offset: number): boolean {
  const isClosed = /^'[^]*'$|^\/\*[^]*\*\/$/.test(text);
  return kind === 'prose' && start < offset && (offset < end || (offset === end && !isClosed));
}

function statementAround(tokens: Token[], offset: number): Token[] {
  const first = tokens.findLastIndex(({ text, end }) => text === ';' && end <= offset) + 1;
  const last = tokens.findIndex(({ text, start }) => text === ';' && start >= offset);
  return tokens.slice(first, last < 0 ? undefined : last).filter(({ kind }) => kind !== 'prose');
}

/** Each table that the statement names, under its name and under its alias. */
function tablesIn(statement: Token[], tables: TableInfo[]): Map<string, TableInfo> {
  const byName = new Map(tables.map((table) => [table.name.toLowerCase(), table]));
  const named = new Map<string, TableInfo>();
  statement.forEach(({ text, kind }, index) => {
    const table = kind === 'name' && byName.get(text);
    if (!table) return;
    named.set(text, table);
    const alias = statement[index + (statement[index + 1]?.text === 'as' ? 2 : 1)];
    if (alias?.kind === 'name') named.set(alias.text, table);
  });
  return named;
}

/** What may be typed at `offset`. Undefined inside a string or a comment. */
export function candidatesAt(sql: string, offset: number, tables: TableInfo[]): Candidates | undefined {
  const tokens = tokensOf(sql);
  if (tokens.some((token) => isInsideProse(token, offset))) return undefined;
  const statement = statementAround(tokens, offset);
  const typed = statement.find(({ kind, start, end }) => kind !== 'mark' && start < offset && offset <= end);
  const none = { start: typed?.start ?? offset, end: typed?.end ?? offset, tables: [], columnsOf: [] };
  const [previous, beforeThat] = statement.filter(({ end }) => end <= none.start).reverse();
  const others = statement.filter((token) => token !== typed);
  const named = tablesIn(others, tables);

  if (previous?.text === '.') {
    const table = named.get(beforeThat?.text ?? '');
    if (table) return { ...none, columnsOf: [table], functions: false };
    const inSchema = ({ temporary }: TableInfo) => beforeThat?.text === (temporary ? 'temp' : 'main');
    return { ...none, tables: tables.filter(inSchema), functions: false };
  }
  if (previous?.kind === 'keyword' && BEFORE_TABLE.has(previous.text))
    return { ...none, tables, functions: false };
  return {
    ...none,
    tables,
    columnsOf: named.size > 0 ? [...new Set(named.values())] : tables,
    functions: true,
  };
}
