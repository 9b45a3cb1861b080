import { accumulatorIn, type Accumulator } from '../kinds/contracts';
import { argumentsAt, type Callbacks } from './callbacks';
import type { SqliteWasm } from './handle';
import { failureIn, type Scripts, type SqlScript } from './scripts';
import type { Pointer } from './sqlite';

/** The callbacks of an aggregate. SQLite gives each group a few bytes, whose address tells it from the others. */
export function aggregateCallbacks(wasm: SqliteWasm, scripts: Scripts, script: SqlScript): Callbacks {
  const { c, heap, values } = wasm;
  const { argument, result } = values;
  const { _sqlite3_aggregate_context: groupOf } = c;
  const groups = new Map<Pointer, Accumulator>();
  // The rows of a group come one after another, so most steps need no look-up.
  let lastGroup = 0;
  let last: Accumulator | undefined;

  function start(context: Pointer): Accumulator | undefined {
    if (!script.implementation) return void scripts.fail(context, { missing: script });
    scripts.enter(script);
    const { call } = script.implementation;
    return accumulatorIn(call());
  }

  function step(context: Pointer, count: number, list: Pointer): void {
    try {
      const group = groupOf(context, 1);
      if (group !== lastGroup) {
        const found = groups.get(group) ?? start(context);
        if (!found) return;
        groups.set(group, found);
        [lastGroup, last] = [group, found];
      }
      if (count === 1) last!.step(argument(heap.pointerAt(list)));
      else if (count === 2) last!.step(argument(heap.pointerAt(list)), argument(heap.pointerAt(list + 4)));
      else last!.step(...argumentsAt(wasm, list, count));
    } catch (thrown) {
      scripts.fail(context, { failure: failureIn(script, thrown) });
    }
  }

  /** Also called for a group that has no rows, and for each open one when a statement fails. */
  function final(context: Pointer): void {
    const group = groupOf(context, 0);
    const found = groups.get(group);
    groups.delete(group);
    [lastGroup, last] = [0, undefined];
    if (scripts.fault) return;
    try {
      const accumulator = found ?? start(context);
      if (accumulator) result(context, accumulator.result());
    } catch (thrown) {
      scripts.fail(context, { failure: failureIn(script, thrown) });
    }
  }

  return { step: c.addFunction(step, 'viii'), final: c.addFunction(final, 'vi') };
}
