import type { Catalog, Resolved } from '../../catalog/catalog';
import { kindOf } from '../../kinds';
import { pack } from '../../protocol/eidos';
import { ToolcribError } from '../../base/errors';
import type { Denial, Outcome } from '../../model/outcome';
import type { Runner } from '../../run/runner';
import { Activity } from '../../sandbox/activity';
import type { ActionOptions, RowSelection } from '../connection';
import type { Database } from '../database';
import { EidosCalls } from './eidos-calls';
import { select, type Selected } from './selection';

/** An action's name is often a menu's wording, so the name of its function serves too. */
export async function resolveAction(catalog: Catalog, target: string): Promise<Resolved> {
  try {
    return await catalog.resolve(target);
  } catch (error) {
    const [only, other] = catalog
      .current()
      .filter((script) => kindOf(script).input === 'rows' && script.entry?.name === target);
    if (!only || other || ToolcribError.from(error).code !== 'NOT_FOUND') throw error;
    return catalog.resolve(only.file);
  }
}

function checkReady({ script }: Resolved, database: Database): void {
  if (script.error) throw ToolcribError.fromInfo(script.error);
  const { input, noun } = kindOf(script);
  if (input !== 'rows') {
    throw new ToolcribError('INVALID_SCRIPT', `${script.name} is ${noun}, not an action.`, {
      hint: 'Run `toolcrib list` to see the actions.',
    });
  }
  if (database.inTransaction) {
    throw new ToolcribError('SQL_ERROR', 'An action cannot run while a transaction is open.', {
      hint: 'Run `commit` or `rollback` first.',
    });
  }
}

async function runOnEach(
  runner: Runner,
  resolved: Resolved,
  { rows, ids }: Selected,
  calls: EidosCalls,
  { viewId = 'default', ...options }: ActionOptions,
): Promise<Outcome<unknown[]>> {
  const values: unknown[] = [];
  const denials = new Map<string, Denial>();
  const denied = () => (denials.size > 0 ? { denied: [...denials.values()] } : {});
  for (const [step, rowId] of ids.entries()) {
    if (ids.length > 1) options.onProgress?.({ step, total: ids.length, message: resolved.script.name });
    // Read now, as the action may have changed it while on an earlier row.
    const [row] = await rows.find(rows.table.whereId(rowId));
    if (!row) {
      values.push(null);
      continue;
    }
    const args = [pack(row), { tableId: rows.table.name, viewId, rowId }];
    const outcome = await runner.run(resolved, args, { ...options, spread: true, handlers: calls.handlers });
    for (const denial of outcome.denied ?? []) denials.set(JSON.stringify(denial), denial);
    if (!outcome.ok) {
      const message = ids.length > 1 ? `Row ${rowId}: ${outcome.error.message}` : outcome.error.message;
      return { ...outcome, error: { ...outcome.error, message }, ...denied() };
    }
    await calls.finish(options.signal);
    values.push(outcome.value);
  }
  return { ok: true, value: values, durationMs: 0, ...denied() };
}

/** Runs an action on each selected row, in one transaction, and saves. A failure or a dry run changes nothing. */
export async function invoke(
  runner: Runner,
  database: Database,
  resolved: Resolved,
  selection: RowSelection,
  options: ActionOptions,
): Promise<Outcome<unknown[]>> {
  checkReady(resolved, database);
  const calls = new EidosCalls(database, options);
  const supervision = {
    activity: new Activity(options),
    ...('where' in selection && { timeoutMs: options.timeoutMs }),
  };
  const selected = await select(database, calls.execute, selection, supervision);
  if (selected.ids.length === 0) return { ok: true, value: [], durationMs: 0 };
  // This registers the action's secrets with the activity, so that notices mask them.
  await runner.settings.termsFor(resolved.script, { resolved, options, activity: calls.activity });
  calls.remember(selected.rows);
  let isCommitted = false;
  try {
    await database.guest.call('beginUndoable', {});
    const outcome = await runOnEach(runner, resolved, selected, calls, options);
    if (!outcome.ok || options.dryRun) return outcome;
    options.signal?.throwIfAborted();
    await database.guest.call('commitUndoable', {});
    await database.save();
    isCommitted = true;
    return outcome;
  } finally {
    await calls.close();
    if (!isCommitted) await database.abandon();
  }
}
