import { tryOr } from '../../../base/errors';
import { HOOK_PREFIX } from '../../../protocol/sql-guest';
import type { Handle } from './handle';

const NAME = `${HOOK_PREFIX}types`;

/**
 * The declared type of each column of a query, through joins, views and subqueries. This build of SQLite tells it
 * only for a view, so the query is one for a moment. Empty for any other statement.
 */
export function declaredTypesOf(handle: Handle, sql: string): string[] {
  if (!/^\s*(select|with)\b/i.test(sql)) return [];
  handle.query(`savepoint ${NAME}`);
  try {
    return tryOr(() => {
      handle.query(`create temp view ${NAME} as ${sql}`);
      return handle.query(`select type from pragma_table_info('${NAME}', 'temp')`).values as string[];
    }, []);
  } finally {
    handle.query(`rollback to ${NAME}`);
    handle.query(`release ${NAME}`);
  }
}
