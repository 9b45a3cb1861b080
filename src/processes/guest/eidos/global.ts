import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  pack,
  ROWS_METHODS,
  TABLE_METHODS,
  unpack,
  type EidosHostApi,
  type EidosMethod,
} from '../../../protocol/eidos';
import { ToolcribError } from '../../../base/errors';
import { isRecord } from '../../../base/json';
import type { HostLink } from '../host-link';

function textOf(notice: unknown): string {
  if (!isRecord(notice)) return String(notice);
  return [notice.title, notice.description ?? notice.message].filter(Boolean).join(': ');
}

/** Names a value that JSON drops or turns into null. */
function lostInJson(value: unknown): string | undefined {
  if (value === undefined || Number.isNaN(value)) return String(value);
  if (typeof value === 'function' || typeof value === 'symbol') return `a ${typeof value}`;
  return value instanceof Date && Number.isNaN(value.getTime()) ? 'an invalid date' : undefined;
}

/** With such a value in its condition, a change would reach other rows than were meant. */
function checkCondition(where: unknown, column?: string): void {
  const lost = column !== undefined && lostInJson(where);
  if (lost) throw new TypeError(`The condition on ${column} is ${lost}. Leave it out, or use null.`);
  if (typeof where !== 'object' || where === null || ArrayBuffer.isView(where)) return;
  for (const [key, part] of Object.entries(where)) checkCondition(part, key);
}

export interface Eidos {
  global: object;
  /** Waits for the calls that the action did not await, and for those that follow from them. */
  settled(): Promise<void>;
}

/** The `eidos` global of an action. It holds no data: the host builds and runs the SQL of every call. */
export function createEidos(link: HostLink): Eidos {
  const host = link as unknown as HostLink<EidosHostApi>;
  const pending = new Set<Promise<unknown>>();

  async function call(table: unknown, method: EidosMethod, args: unknown[]): Promise<unknown> {
    // Made now, while the stack still has the action's own line.
    const failure = new Error();
    if (typeof table !== 'string') throw new TypeError('table() needs the name of a table.');
    if (/^(update|delete)/.test(method) && isRecord(args[0])) checkCondition(args[0].where);
    const answer = host.call('eidos', { table, method, args: pack(args) });
    pending.add(answer);
    try {
      return unpack(await answer);
    } catch (error) {
      if (!(error instanceof ToolcribError)) throw error;
      throw Object.assign(failure, { message: error.message, code: error.code, hint: error.hint });
    } finally {
      pending.delete(answer);
    }
  }

  async function settled(): Promise<void> {
    do {
      await Promise.allSettled(pending);
      // By the next turn, a failure that nothing handles has been raised.
      await nextTurn();
    } while (pending.size > 0);
  }

  const methods = (table: unknown, names: readonly string[], prefix = '') =>
    Object.fromEntries(
      names.map((name) => [name, (...args: unknown[]) => call(table, (prefix + name) as EidosMethod, args)]),
    );

  const space = {
    table: (name: unknown) => ({
      ...methods(name, TABLE_METHODS),
      rows: methods(name, ROWS_METHODS, 'rows.'),
    }),
    notify: (notice: unknown) => host.callSync('notify', { message: textOf(notice) }),
  };
  return { global: { currentSpace: space, space }, settled };
}
