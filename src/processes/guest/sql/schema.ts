import { messageOf } from '../../../base/errors';
import type { IndexInfo, TableInfo } from '../../../model/sql';
import { calledNames } from '../../../model/sql-lexer';
import { CHANGE_LOG } from '../../../protocol/sql-guest';
import type { Handle } from './handle';

interface Entry {
  schema: string;
  type: string;
  name: string;
  tbl_name: string;
  sql: string | null;
}

function entriesOf(handle: Handle): Entry[] {
  return handle.records<Entry>(
    `select 'main' as schema, * from main.sqlite_schema union all select 'temp', * from temp.sqlite_schema
     order by name collate nocase`,
  );
}

/** Without those that SQLite makes by itself for a primary key or a `unique` constraint. */
function indexesOf(handle: Handle, { name: table, schema }: Entry): IndexInfo[] {
  const sql = "select * from pragma_index_list(?, ?) where origin = 'c' order by name";
  return handle.records<{ name: string; unique: number }>(sql, table, schema).map(({ name, unique }) => {
    const { values } = handle.query('select name from pragma_index_info(?, ?)', [[name, schema]]);
    return { name, unique: unique === 1, columns: values as IndexInfo['columns'] };
  });
}

function describe(handle: Handle, entry: Entry): TableInfo {
  const { name, schema, type, sql } = entry;
  const kind = type === 'view' ? 'view' : /^create virtual/i.test(sql ?? '') ? 'virtual' : 'table';
  const table = { name, kind, temporary: schema === 'temp' } as const;
  try {
    const query = 'select * from pragma_table_xinfo(?, ?) where hidden <> 1';
    const columns = handle
      .records<{ name: string; type: string; notnull: number; pk: number }>(query, name, schema)
      .map(({ name, type, notnull, pk }) => ({ name, type, notNull: notnull === 1, primaryKey: pk > 0 }));
    return { ...table, columns, indexes: indexesOf(handle, entry) };
  } catch (error) {
    return { ...table, columns: [], indexes: [], problem: messageOf(error) };
  }
}

export function tablesOf(handle: Handle): TableInfo[] {
  return entriesOf(handle)
    .filter(
      ({ type, name }) =>
        ['table', 'view'].includes(type) && !name.startsWith('sqlite_') && name !== CHANGE_LOG,
    )
    .map((entry) => describe(handle, entry));
}

/** Those that call the function, and those of a table whose generated columns may. */
export function indexesUsing(handle: Handle, udf: string): string[] {
  const entries = entriesOf(handle);
  const calling = entries.filter(({ sql }) => sql && calledNames(sql).has(udf.toLowerCase()));
  const uses = (index: Entry) =>
    calling.some((entry) => entry === index || (entry.type === 'table' && entry.name === index.tbl_name));
  return entries.filter((entry) => entry.type === 'index' && uses(entry)).map(({ name }) => name);
}
