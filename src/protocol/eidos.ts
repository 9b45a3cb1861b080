import { isRecord } from '../base/json';
import type { SqlValue } from '../model/sql';
import { fromWire, toSqlValue, toWire } from './sql-values';

/** The methods of `table(name).rows`, which is Eidos's first generation, and those of `table(name)`, its second. */
export const ROWS_METHODS = [
  'get',
  'query',
  'findMany',
  'count',
  'create',
  'batchCreate',
  'update',
  'delete',
  'batchDelete',
] as const;
export const TABLE_METHODS = [
  'create',
  'createMany',
  'findUnique',
  'findFirst',
  'findMany',
  'count',
  'update',
  'updateMany',
  'delete',
  'deleteMany',
] as const;

export type EidosMethod = `rows.${(typeof ROWS_METHODS)[number]}` | (typeof TABLE_METHODS)[number];

/** What an action may ask of the host. `args` and the answer are packed. */
export interface EidosHostApi {
  eidos(request: { table: string; method: EidosMethod; args: unknown }): unknown;
  notify(request: { message: string }): void;
}

const TAG = '$sql';

/** `value` as JSON can carry it, with BigInts and bytes kept exact. */
export function pack(value: unknown): unknown {
  const json = JSON.stringify(value, function (this: Record<string, unknown>, key, converted: unknown) {
    const original = this[key];
    const isExact =
      typeof original === 'bigint' ||
      ArrayBuffer.isView(original) ||
      original instanceof ArrayBuffer ||
      original === Infinity ||
      original === -Infinity;
    return isExact ? { [TAG]: toWire(toSqlValue(original)) } : converted;
  });
  return JSON.parse(json ?? 'null');
}

export function unpack(packed: unknown): unknown {
  if (Array.isArray(packed)) return packed.map(unpack);
  if (!isRecord(packed)) return packed;
  if (Object.hasOwn(packed, TAG)) return fromWire(packed[TAG]) satisfies SqlValue;
  return Object.fromEntries(Object.entries(packed).map(([key, item]) => [key, unpack(item)]));
}

/** The name of the global through which a script reaches its database. */
export const DATABASE_GLOBAL = 'eidos';
