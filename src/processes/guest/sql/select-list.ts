import { unquoted, type Token } from '../../../model/sql-lexer';

export interface TableColumn {
  name: string;
  /** As `pragma table_xinfo` has it: 1 is left out of `*`, and 2 and 3 are generated. */
  hidden: number;
}

/** The lexer takes digits for a word, so `2.*price` has the same tokens as `items.*`. */
const isName = (token: Token | undefined) =>
  token?.kind === 'name' || (token?.kind === 'word' && !/^\d/.test(token.key));
/** Words that are no column, even where the table has one of that name. */
const KEYWORDS = ['not', 'null', 'current_date', 'current_time', 'current_timestamp'];
/** Words that can end an expression, and so are no alias. */
const POSTFIXES = ['isnull', 'notnull'];

/**
 * For each column that a select list gives, the column of the table that it is, if it is one as it stands and can be
 * written. Its name says nothing: `select upper(name) as name` is not the column `name`.
 */
export function sourcesOf(text: string, list: Token[], columns: TableColumn[]): (string | null)[] {
  const items: Token[][] = [[]];
  for (const token of list[0]?.key === 'all' ? list.slice(1) : list) {
    if (token.key === ',' && token.depth === 0) items.push([]);
    else items.at(-1)!.push(token);
  }
  const writable = (column: TableColumn | undefined) => (column?.hidden === 0 ? column.name : null);
  return items.flatMap((item) => {
    while (item[1]?.key === '.' && isName(item[0])) item.splice(0, 2);
    const [first, ...rest] = item;
    if (first?.key === '*') return columns.filter(({ hidden }) => hidden !== 1).map(writable);
    const alias = rest[0]?.key === 'as' ? rest.slice(1) : rest;
    const isBlob = first?.key === 'x' && text[first.end] === "'";
    const isColumn = isName(first) && !KEYWORDS.includes(first!.key) && !isBlob;
    if (!isColumn || alias.length > 1 || POSTFIXES.includes(alias[0]?.key ?? '')) return [null];
    const name = unquoted(text, first!).toLowerCase();
    return [writable(columns.find((column) => column.name.toLowerCase() === name))];
  });
}
