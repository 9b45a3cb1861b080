import { ToolcribError, type ErrorCode } from '../base/errors';
import { tooLarge } from './frames';
import { LIMITS } from '../base/limits';

export interface ValueRole {
  /** The subject of a sentence, such as "The result". */
  what: string;
  /** The code for a value that has no JSON form. */
  invalid: ErrorCode;
}

export const PARAMETERS: ValueRole = { what: 'The input', invalid: 'INVALID_PARAMS' };
export const RESULT: ValueRole = { what: 'The result', invalid: 'INVALID_RESULT' };

function tooDeep({ what }: ValueRole): ToolcribError {
  return new ToolcribError('TOO_LARGE', `${what} is nested more than ${LIMITS.valueDepth} levels deep.`, {
    hint: 'Flatten it, or pass it through a file.',
  });
}

/** What a Set or a Map holds, from whatever realm it comes. Undefined for any other object. */
export function contentsOf(value: object): object | undefined {
  const tag = Object.prototype.toString.call(value);
  if (tag === '[object Set]') return [...(value as Set<unknown>)];
  if (tag !== '[object Map]') return undefined;
  const entries = [...(value as Map<unknown, unknown>)];
  return entries.every(([key]) => typeof key === 'string') ? Object.fromEntries(entries) : entries;
}

/** The documented JSON form of a value that JSON itself would mangle. */
function substitute(value: object): unknown {
  if (Array.isArray(value)) return value;
  // Tags, not instanceof: the value may come from another realm.
  switch (Object.prototype.toString.call(value)) {
    case '[object Uint8Array]':
      return { type: 'Buffer', base64: Buffer.from(value as Uint8Array).toString('base64') };
    case '[object ArrayBuffer]':
      return substitute(new Uint8Array(value as ArrayBuffer));
    case '[object DataView]': {
      const { buffer, byteOffset, byteLength } = value as DataView;
      return substitute(new Uint8Array(buffer, byteOffset, byteLength));
    }
    case '[object Number]':
    case '[object String]':
    case '[object Boolean]':
      return value.valueOf();
    case '[object Set]':
    case '[object Map]':
      return contentsOf(value);
    case '[object Error]': {
      const { name, message, code } = value as Error & { code?: unknown };
      return { name, message, code };
    }
    case '[object RegExp]':
      return String(value);
  }
  if (ArrayBuffer.isView(value)) return Array.from(value as Float64Array);
  const { toJSON } = value as { toJSON?: unknown };
  return typeof toJSON === 'function' ? toJSON.call(value) : value;
}

/** Such as `map.keys()`. An object that has data of its own is sent as that data. */
function isIterator(value: object): value is Iterable<unknown> {
  const isMethod = (field: unknown) => typeof field === 'function';
  return Symbol.iterator in value && 'next' in value && [value.next, ...Object.values(value)].every(isMethod);
}

/** `value` as JSON text, within the limits on size and depth. `undefined` becomes null. */
export function stringifyValue(value: unknown, role: ValueRole): string {
  const parents: object[] = [];
  const keys: (string | number)[] = [];
  let leastBytes = 0;

  function plain(original: unknown): unknown {
    if (typeof original === 'bigint') return original.toString();
    // Counting as it goes ends the walk early on a value that shares one huge branch many times.
    leastBytes += typeof original === 'string' ? original.length + 2 : 1;
    if (leastBytes > LIMITS.valueBytes)
      throw tooLarge(`${role.what}, at the least,`, leastBytes, LIMITS.valueBytes);
    if (typeof original === 'function') return undefined;
    if (typeof original !== 'object' || original === null) return original;
    if (parents.includes(original)) {
      throw new ToolcribError(role.invalid, `${role.what} refers to itself at ${keys.join('.')}.`, {
        hint: 'JSON cannot hold a cycle. Send only the fields that are needed.',
      });
    }
    const current = substitute(original);
    if (typeof current !== 'object' || current === null) return plain(current);
    if (parents.push(original) > LIMITS.valueDepth) throw tooDeep(role);
    const itemAt = (item: unknown, index: number) => child(index, item);
    // Item by item, so that an endless iterator ends at the limit on size.
    const copy = Array.isArray(current)
      ? current.map(itemAt)
      : isIterator(current)
        ? Array.from(current, itemAt)
        : record(current);
    parents.pop();
    return copy;
  }

  function record(fields: object): object {
    // Spreading keeps a field named __proto__ a field.
    const copy: Record<string, unknown> = { ...fields };
    for (const key of Object.keys(copy)) copy[key] = child(key, copy[key]);
    return copy;
  }

  function child(key: string | number, item: unknown): unknown {
    keys.push(key);
    const copy = plain(item);
    keys.pop();
    return copy;
  }

  const json = JSON.stringify(plain(value)) ?? 'null';
  const bytes = Buffer.byteLength(json);
  if (bytes > LIMITS.valueBytes) throw tooLarge(role.what, bytes, LIMITS.valueBytes);
  return json;
}

/** Reads JSON text that a guest sent, which may not have kept to the limits. */
export function parseValue(json: Uint8Array, role: ValueRole): unknown {
  if (json.length > LIMITS.valueBytes) throw tooLarge(role.what, json.length, LIMITS.valueBytes);
  const value: unknown = JSON.parse(Buffer.from(json.buffer, json.byteOffset, json.length).toString());
  if (isDeeperThan(value, LIMITS.valueDepth)) throw tooDeep(role);
  return value;
}

/** The JSON text of `value`, as the raw bytes of a message: it is never escaped a second time. */
export function encodeValue(value: unknown, role: ValueRole): Uint8Array {
  return Buffer.from(stringifyValue(value, role));
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isDeeperThan(item, levels - 1));
}
