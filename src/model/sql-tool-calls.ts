// Where SQL calls tool(), as far as its text shows.
import { statementsOf, unquoted, type Token } from './sql-lexer';

export const TOOL_FUNCTION = 'tool';
/** After one of these, a name before a parenthesis is that of a table. */
const BEFORE_TABLE = ['table', 'exists', 'into', 'references', 'index', '.'];

/** The places of the calls among the tokens of one statement. */
function callsAmong(sql: string, tokens: Token[]): number[] {
  const opening = tokens.slice(0, 3).map(({ key }) => key);
  // In `create index i on tool (name)`, the first parenthesis is the table's.
  const isIndex = /^create (unique )?index\b/.test(opening.join(' '));
  const listAt = isIndex ? tokens.findIndex(({ key }) => key === '(') : -1;
  return [...tokens.keys()].filter(
    (at) =>
      tokens[at + 1]?.key === '(' &&
      at + 1 !== listAt &&
      unquoted(sql, tokens[at]!).toLowerCase() === TOOL_FUNCTION &&
      !BEFORE_TABLE.includes(tokens[at - 1]?.key ?? ''),
  );
}

/** The tool that each call names, or null where an expression gives the name. */
export function toolsCalledBy(sql: string): (string | null)[] {
  if (!/tool/i.test(sql)) return [];
  return [...statementsOf(sql)].flatMap(({ tokens }) =>
    callsAmong(sql, tokens).map((at) => {
      const [name, next] = tokens.slice(at + 2, at + 4);
      return name?.kind === 'string' && (next?.key === ',' || next?.key === ')') ? unquoted(sql, name) : null;
    }),
  );
}

export const callsTool = (sql: string): boolean => toolsCalledBy(sql).length > 0;
