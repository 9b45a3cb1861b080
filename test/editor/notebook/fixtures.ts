import fs from 'node:fs';
import initSqlJs from 'sql.js';

export const SHOUT_UDF = `export const meta = {
  type: 'udf',
  funcName: 'shout',
  udf: { name: 'shout', deterministic: true },
};
export function shout(text: string, times?: number) {
  if (text === 'boom') throw new Error('Too loud');
  while (text === 'forever');
  return text.toUpperCase() + '!'.repeat(times ?? 1);
}
`;

export const FINISH_ACTION = `export const meta = {
  type: 'action',
  funcName: 'finish',
  action: { name: 'Finish task', description: 'Ticks a task off' },
};
export async function finish(row, { tableId, rowId }) {
  if (row.title === 'Paint') throw new Error('The paint is still wet');
  await eidos.currentSpace.table(tableId).rows.update(rowId, { done: 1 });
}
`;

export const TASKS = `
create table tasks (id integer primary key, title text not null, hours real, done integer default 0);
create unique index tasks_by_title on tasks (title);
insert into tasks (title, hours) values ('Saw', 2), ('Glue', 0.5), ('Sand', 3), ('Paint', 4), ('Oil', 1);
create view open_tasks as select title from tasks where not done;`;

export async function databaseBytes(sql) {
  const database = new (await initSqlJs()).Database();
  database.run(sql);
  return Buffer.from(database.export());
}

/** Asks the file itself, past the extension. */
export async function rowsOnDisk(file, sql) {
  return new (await initSqlJs()).Database(fs.readFileSync(file)).exec(sql)[0]?.values ?? [];
}

export const notebookOf = (...cells) => `${cells.join('\n-- %%\n')}\n`;
