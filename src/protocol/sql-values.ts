import type { SqlValue } from '../model/sql';
import { contentsOf } from './json-encoding';

/** A value in a message. What JSON cannot hold is tagged. */
export type WireValue = null | number | string | [tag: 'integer' | 'real' | 'blob', text: string];

const INT64_LIMIT = 2n ** 63n;

export function toWire(value: SqlValue): WireValue {
  if (typeof value === 'number') return Number.isFinite(value) ? value : ['real', String(value)];
  if (typeof value === 'bigint') return ['integer', value.toString()];
  if (typeof value === 'string' || value === null) return value;
  return ['blob', Buffer.from(value.buffer, value.byteOffset, value.length).toString('base64')];
}

/** Anything that is not well formed is NULL. */
export function fromWire(sent: unknown): SqlValue {
  if (typeof sent === 'number' || typeof sent === 'string') return sent;
  if (!Array.isArray(sent) || typeof sent[1] !== 'string') return null;
  const [tag, text] = sent as [unknown, string];
  if (tag === 'blob') return new Uint8Array(Buffer.from(text, 'base64'));
  if (tag === 'real') return Number(text);
  return /^-?\d{1,19}$/.test(text) ? BigInt(text) : null;
}

/** What a script's value is in SQL. Throws a TypeError where it has no form there. */
export function toSqlValue(value: unknown): SqlValue {
  switch (typeof value) {
    case 'string':
      return value;
    case 'number':
      return Number.isNaN(value) ? null : value;
    case 'boolean':
      return Number(value);
    case 'undefined':
      return null;
    case 'bigint':
      if (value >= -INT64_LIMIT && value < INT64_LIMIT) return value;
      throw new TypeError(`${value} does not fit in 64 bits. Give it as text.`);
    case 'object':
      return value && objectAsSql(value);
    default:
      throw new TypeError(`A ${typeof value} is not a value that SQL can hold.`);
  }
}

/** What it returns, or else what it yielded last. */
function lastValueOf(generator: Generator<unknown, unknown>): unknown {
  for (let last: unknown; ;) {
    const { done, value } = generator.next();
    if (done) return value === undefined ? last : value;
    last = value;
  }
}

function objectAsSql(value: object): SqlValue {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  // Tags, not instanceof: the value may come from another realm.
  const tag = Object.prototype.toString.call(value);
  if (tag === '[object ArrayBuffer]') return new Uint8Array(value as ArrayBuffer);
  if (tag === '[object Date]') return (value as Date).toJSON();
  if (tag === '[object Promise]') throw new TypeError('A promise is not a value: SQL cannot wait for it.');
  if (tag === '[object AsyncGenerator]') throw new TypeError('SQL cannot wait for an async generator.');
  if (tag === '[object Generator]') return toSqlValue(lastValueOf(value as Generator));
  return JSON.stringify(value, asJson) ?? null;
}

/** JSON has no big integers, and would silently empty a Map or a Set. */
function asJson(_key: string, item: unknown): unknown {
  if (typeof item === 'bigint') return String(item);
  return typeof item === 'object' && item ? (contentsOf(item) ?? item) : item;
}
