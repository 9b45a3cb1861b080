import { unquoted, type Statement } from '../../../model/sql-lexer';
import { StatementError } from './scripts';
import type { MainDatabase } from './main-database';

const JOURNAL_MODES = ['delete', 'truncate', 'persist', 'memory', 'wal', 'off'];

function refusal(message: string, hint: string): StatementError {
  return new StatementError({ code: 'SQL_ERROR', message, hint });
}

/**
 * The SQL to run for a statement. It differs for those that concern files and locks: the database here is a copy
 * in memory, where they would seem to work, or would stand in the way of saving.
 */
export function sqlFor(text: string, statement: Statement, database: MainDatabase): string {
  const { tokens, start, end } = statement;
  const sql = text.slice(start, end);
  if (sql.includes('\0')) throw refusal('The statement holds a NUL character.', 'Write it as char(0).');
  switch (tokens[0]!.key) {
    case 'attach': {
      const [file, next] = tokens.slice(tokens[1]?.key === 'database' ? 2 : 1);
      if (file && next?.key === 'as' && ['', ':memory:'].includes(unquoted(text, file))) return sql;
      throw refusal(
        'A file cannot be attached: SQL runs in a sandbox, on one database.',
        "Open that file as the database, or attach ':memory:'.",
      );
    }
    case 'vacuum':
      if (!tokens.some(({ key }) => key === 'into')) return sql;
      throw refusal(
        '`vacuum into` cannot write a file: SQL runs in a sandbox, on one database.',
        'Run `vacuum`, then copy the database file.',
      );
    case 'begin':
      return tokens[1]?.key === 'exclusive' ? `begin immediate${text.slice(tokens[1].end, end)}` : sql;
    case 'pragma':
      return pragmaFor(text, statement, database) ?? sql;
    default:
      return sql;
  }
}

function pragmaFor(text: string, { tokens }: Statement, database: MainDatabase): string | undefined {
  const words = tokens.slice(1, 6).map((token) => unquoted(text, token).toLowerCase());
  const [schema, name, , value] = words[1] === '.' ? [words[0], ...words.slice(2)] : ['main', ...words];
  if (name === 'cache_spill') return 'pragma cache_spill';
  if (name === 'locking_mode') return 'pragma locking_mode';
  if (name !== 'journal_mode' || schema !== 'main') return undefined;
  if (value && JOURNAL_MODES.includes(value) && !database.main.inTransaction) {
    // As in SQLite, this gives an empty database its first page.
    if (value === 'wal' && database.main.value('pragma page_count') === 0)
      database.main.query('pragma user_version = 0');
    database.journalMode = value;
  }
  return `select '${database.journalMode}' as journal_mode`;
}
