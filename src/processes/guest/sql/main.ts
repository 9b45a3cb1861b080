import { messageOf, tryOr } from '../../../base/errors';
import type { Handlers } from '../../../protocol/rpc';
import type { FileSuffix, SqlFailure, SqlGuestApi, SqlHostApi } from '../../../protocol/sql-guest';
import { fromWire, toWire } from '../../../protocol/sql-values';
import type { HostLink } from '../host-link';
import { startGuest } from '../start';
import { audit } from './audit';
import { Cells } from './cells';
import { ChangeLog } from './change-log';
import { Executor } from './executor';
import { Fields } from './fields';
import { Functions } from './functions';
import type { Binding } from './handle';
import { withPackedBindings } from './packed-bindings';
import { PagedFile } from './paged-file';
import { indexesUsing, tablesOf } from './schema';
import { Scripts, StatementError } from './scripts';
import { loadSqlite } from './sqlite';
import { MainDatabase } from './main-database';
import { TableHooks } from './table-hooks';
import { ToolFunction } from './tool-function';
import { Undo } from './undo';
import { valueConverter } from './value-conversion';

async function open(host: HostLink<SqlHostApi>) {
  const sqlite = await loadSqlite();
  const wasm = { ...sqlite, values: valueConverter(sqlite) };
  const database = new MainDatabase(wasm);
  const handle = database.main;
  const scripts = new Scripts(host, wasm);
  const functions = new Functions(wasm, handle, scripts);
  const changes = new ChangeLog(handle);
  const hooks = new TableHooks(wasm, handle, scripts, changes);
  const tools = new ToolFunction(host, wasm, handle, scripts);
  const fields = new Fields(scripts);
  const executor = new Executor({ host, handle, scripts, functions, hooks, tools });
  const cells = new Cells(host, database, executor, functions, fields);
  return {
    wasm,
    database,
    functions,
    changes,
    hooks,
    tools,
    fields,
    executor,
    cells,
    undo: new Undo(wasm, database),
  };
}

async function orFailure<T>(work: () => Promise<T>): Promise<T | { failure: SqlFailure }> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof StatementError) return { failure: error.failure };
    throw error;
  }
}

function serve(host: HostLink<SqlHostApi>): Handlers<SqlGuestApi> {
  // A UDF's stray timer or promise is no reason to lose the temp tables.
  process.on('uncaughtException', (error) => console.error(`Uncaught in a UDF: ${messageOf(error)}`));
  const added = new Map<FileSuffix, Uint8Array>();
  let db: Awaited<ReturnType<typeof open>>;
  return {
    addFile: ({ suffix, bytes }) => void added.set(suffix, bytes),
    async load({ size, isOnDemand }) {
      const beside = new Map(added);
      added.clear();
      db ??= await open(host);
      db.database.main.rollBack();
      db.undo.forget();
      db.changes.clear();
      // The table of a trigger may be gone, and it could then no longer be dropped.
      db.hooks.remove();
      const file = new PagedFile(size, (index) => host.callSync('piece', { index }).bytes, isOnDemand);
      db.database.load({ file, beside });
    },
    declare({ udfs, hooks, fields }) {
      const changed = db.functions.declare(udfs);
      db.fields.declare(fields);
      db.hooks.declare(hooks);
      // Now, so that a cell does not seem to have changed the temp schema. If this fails, so does the next write.
      tryOr(() => db.hooks.install(), undefined);
      return changed.map((udf) => ({ udf, indexes: indexesUsing(db.database.main, udf) }));
    },
    run(request) {
      db.tools.startCell();
      return db.cells.run(request);
    },
    execute: ({ sql, bindings = [], bytes }) =>
      orFailure(async () => {
        const execute = (each: Binding[]) => db.executor.execute(sql, each);
        const { columns, values, changes } = await (bytes
          ? withPackedBindings(db.wasm, bytes, execute)
          : execute(bindings.map((list) => list.map(fromWire))));
        return { columns, changes, rows: { width: columns.length, values: values.map(toWire) } };
      }),
    takeCommitted: ({ toSave }) => ({
      size: toSave && db.database.changed ? db.database.export() : undefined,
      inTransaction: db.database.main.inTransaction,
      canUndo: db.undo.isPossible,
      mayHaveChanges: db.changes.mayHaveChanges,
    }),
    committedPiece: ({ index }) => ({ bytes: db.database.committedPiece(index) }),
    abandon() {
      db.database.main.rollBack();
      db.hooks.invalidate();
      db.undo.forget();
      return { changed: db.database.changed };
    },
    takeChanges: () => db.changes.take(),
    changes: ({ offset }) => db.changes.page(offset),
    finishChanges: () => db.changes.finish(),
    audit: (request) => orFailure(() => audit(db.hooks, db.executor, request)),
    parse: ({ type, text }) =>
      orFailure(async () => {
        const field = db.fields.nameIn(type);
        if (field === undefined) return {};
        return { value: text === '' ? null : toWire(await db.fields.parse(field, text)) };
      }),
    page: ({ result, ...request }) => db.cells.page(result, request),
    keys: ({ result, positions }) => db.cells.keysAt(result, positions),
    refresh: ({ result }) => db.cells.refresh(result),
    release: ({ results }) => db.cells.release(results),
    schema: () => tablesOf(db.database.main),
    beginUndoable: () => db.undo.begin(),
    commitUndoable: () => db.undo.commit(),
    endUndoable: () => db.undo.end(),
    undo() {
      db.hooks.invalidate();
      db.undo.undo();
    },
  };
}

startGuest<SqlGuestApi, SqlHostApi>(serve);
