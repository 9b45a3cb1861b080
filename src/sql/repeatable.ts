import { statementsOf, unquoted, verbOf, type Statement } from '../model/sql-lexer';
import { HOOK_PREFIX } from '../protocol/sql-guest';
import type { Database } from './database';

/** They tell of the connection's last change, which a first run replaces. */
const LAST_CHANGE = ['last_insert_rowid', 'changes', 'total_changes'];

/** The table that an insert, update or delete changes, in lower case and without its schema. */
function changedTableOf(text: string, statement: Statement): string | undefined {
  const { tokens } = statement;
  const verb = verbOf(statement);
  if (!['insert', 'replace', 'update', 'delete'].includes(verb.key)) return undefined;
  let at = tokens.indexOf(verb) + 1;
  if (tokens[at]?.key === 'or') at += 2;
  if (verb.key !== 'update') at++;
  const name = tokens[tokens[at + 1]?.key === '.' ? at + 2 : at];
  return name && unquoted(text, name).toLowerCase();
}

/** Whether the statements leave temp tables' rows alone, and each would start as it did the first time. */
function canRunTwice(text: string, tempNames: string[]): boolean {
  let [isOpening, hasInserted] = [true, false];
  for (const statement of statementsOf(text)) {
    const { key } = verbOf(statement);
    isOpening &&= key === 'pragma';
    if ((key === 'pragma' && !isOpening) || key === 'detach') return false;
    const target = changedTableOf(text, statement);
    if (target !== undefined && tempNames.includes(target)) return false;
    const asksForLastChange = statement.tokens.some(
      (token, at, tokens) => LAST_CHANGE.includes(token.key) && tokens[at + 1]?.key === '(',
    );
    if (asksForLastChange && !hasInserted) return false;
    hasInserted ||= key === 'insert' || key === 'replace';
  }
  return true;
}

/**
 * Call it before a cell runs. What it gives tells, after a failed save, whether the cell may run again: reading the
 * file anew takes back only what it did to the main database.
 */
export async function repeatCheckFor(database: Database, text: string): Promise<() => Promise<boolean>> {
  if (database.inTransaction) return async () => false;
  const rowsOf = async (sql: string) => (await database.execute(sql)).rows;
  const tempVersion = async () => (await rowsOf('pragma temp.schema_version'))[0]?.[0];
  const before = await tempVersion();
  return async () => {
    if ((await tempVersion()) !== before) return false;
    const schemas = await rowsOf('pragma database_list');
    if (schemas.some(([, name]) => name !== 'main' && name !== 'temp')) return false;
    const temp = await rowsOf(
      `select type = 'trigger', name from temp.sqlite_schema where name not glob '${HOOK_PREFIX}*'`,
    );
    if (temp.some(([isTrigger]) => isTrigger === 1)) return false;
    const tempNames = temp.map(([, name]) => String(name).toLowerCase());
    return canRunTwice(text, tempNames);
  };
}
