import { quoteName, type SqlValue } from '../model/sql';
import { statementsOf, type Token } from '../model/sql-lexer';

const COLUMN_RULES = ['primary', 'not', 'unique', 'check', 'default', 'collate', 'references', 'as'];

/** The parts of a CREATE TABLE that say more than a name and a type, as they are written. */
function rulesIn(sql: string): string[] {
  const tokens = [...statementsOf(sql)].flatMap((statement) => statement.tokens);
  const open = tokens.findIndex(({ key }) => key === '(');
  const close = tokens.findLastIndex(({ key }) => key === ')');
  const parts: Token[][] = [[]];
  for (const token of tokens.slice(open + 1, close)) {
    if (token.key === ',' && token.depth === 1) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return [
    ...parts.filter((part) => part.some(({ key }) => COLUMN_RULES.includes(key))),
    tokens.slice(close + 1),
  ]
    .filter((part) => part.length > 0)
    .map((part) => sql.slice(part[0]?.start, part.at(-1)?.end).replace(/\s+/g, ' '));
}

/** What goes with a table that is replaced: its constraints and defaults, its indexes and its triggers. */
export async function constraintsOf(
  table: string,
  query: (sql: string) => Promise<SqlValue[][]>,
): Promise<string[]> {
  const rows = await query(
    `select type, name, sql from main.sqlite_schema where sql is not null and type != 'view'
     and tbl_name = '${table.replaceAll("'", "''")}' collate nocase order by type != 'table', type, name`,
  );
  return rows.flatMap(([type, name, sql]) => {
    if (type === 'table') return rulesIn(String(sql));
    const kind = /^create unique/i.test(String(sql)) ? 'unique index' : String(type);
    return `${kind} ${quoteName(String(name))}`;
  });
}
