import { messageOf } from '../../../base/errors';
import type { Handlers } from '../../../protocol/rpc';
import type { FileSuffix, SqlGuestApi, SqlHostApi } from '../../../protocol/sql-guest';
import { fromWire, toWire } from '../../../protocol/sql-values';
import type { HostLink } from '../host-link';
import { startGuest } from '../start';
import { Cells } from './cells';
import { Executor, StatementError } from './executor';
import { Functions } from './functions';
import { indexesUsing, tablesOf } from './schema';
import { loadSqlite } from './sqlite';
import { MainDatabase } from './main-database';
import { Undo } from './undo';
import { valuesOf } from './value-conversion';

type Files = Map<FileSuffix, Uint8Array>;

async function open(host: HostLink<SqlHostApi>, files: Files) {
  const sqlite = await loadSqlite();
  const library = { ...sqlite, values: valuesOf(sqlite) };
  const database = new MainDatabase(library, files);
  const functions = new Functions(library, database.main);
  const executor = new Executor(host, database.main, functions);
  const cells = new Cells(database, executor);
  return { database, functions, executor, cells, undo: new Undo(library, database) };
}

function serve(host: HostLink<SqlHostApi>): Handlers<SqlGuestApi> {
  // A UDF's stray timer or promise is no reason to lose the temp tables.
  process.on('uncaughtException', (error) => console.error(`Uncaught in a UDF: ${messageOf(error)}`));
  const added: Files = new Map();
  let db: Awaited<ReturnType<typeof open>>;
  return {
    addFile: ({ suffix, bytes }) => void added.set(suffix, bytes),
    async load() {
      const files = new Map(added);
      added.clear();
      if (db) db.database.reload(files);
      else db = await open(host, files);
    },
    declare: ({ udfs }) =>
      db.functions.declare(udfs).map((udf) => ({ udf, indexes: indexesUsing(db.database.main, udf) })),
    run: ({ text, traceRows, firstId }) => db.cells.run(text, traceRows, firstId),
    async execute({ sql, bindings }) {
      try {
        const parameters = bindings.map((list) => list.map(fromWire));
        const { columns, values, changes } = await db.executor.execute(sql, parameters);
        return { columns, changes, rows: { width: columns.length, values: values.map(toWire) } };
      } catch (error) {
        if (error instanceof StatementError) return { failure: error.failure };
        throw error;
      }
    },
    takeCommitted: ({ withBytes }) => ({
      bytes: withBytes && db.database.changed ? db.database.export() : undefined,
      inTransaction: db.database.main.inTransaction,
      canUndo: db.undo.isPossible,
    }),
    abandon() {
      db.database.main.rollBack();
      db.undo.forget();
      return { changed: db.database.changed };
    },
    page: ({ result, ...request }) => db.cells.get(result).page(request),
    keys: ({ result, positions }) => db.cells.keysAt(result, positions),
    refresh: ({ result }) => db.cells.refresh(result),
    release: ({ results }) => db.cells.release(results),
    schema: () => tablesOf(db.database.main),
    beginUndoable: () => db.undo.begin(),
    commitUndoable: () => db.undo.commit(),
    undo: () => db.undo.undo(),
  };
}

startGuest<SqlGuestApi, SqlHostApi>(serve);
