// What the functions of some kinds must return. A query and a run by hand both check it here.
import { isRecord } from '../../../base/json';

export interface Accumulator {
  step(...values: unknown[]): unknown;
  result(): unknown;
}

export interface FieldType {
  parse(text: string): unknown;
  format(value: unknown): unknown;
}

const isPromise = (value: unknown) => isRecord(value) && typeof value.then === 'function';

/** `what` is the function that gave the value. */
export function synchronous<T>(what: string, value: T): T {
  if (!isPromise(value)) return value;
  // Its rejection would otherwise be a second report of the same mistake.
  Promise.resolve(value).catch(() => undefined);
  throw new TypeError(`${what} gave a promise, and SQL cannot wait for one. Remove \`async\`.`);
}

function withMethods<T>(what: string, made: unknown, names: (keyof T & string)[]): T {
  synchronous(what, made);
  if (isRecord(made) && names.every((name) => typeof made[name] === 'function')) return made as T;
  throw new TypeError(`${what} must return an object with the functions ${names.join(' and ')}.`);
}

export function accumulatorIn(made: unknown): Accumulator {
  const accumulator = withMethods<Accumulator>('An aggregate', made, ['step', 'result']);
  // Told by its tag, since looking at what each step returns would slow every row.
  if ((accumulator.step as { [Symbol.toStringTag]?: string })[Symbol.toStringTag] !== 'AsyncFunction')
    return accumulator;
  throw new TypeError('step is async, and SQL cannot wait for it. Remove `async`.');
}

export const fieldTypeIn = (made: unknown): FieldType =>
  withMethods('A field type', made, ['parse', 'format']);

export function formatted(type: FieldType, value: unknown): string {
  const text = synchronous('format', type.format(value));
  if (typeof text === 'string' || typeof text === 'number') return String(text);
  throw new TypeError('format must return text.');
}

export interface Refusal {
  message: string;
  problems?: { path: string; message: string }[];
}

/** Undefined where a validator's answer accepts the row. */
export function refusalIn(verdict: unknown): Refusal | undefined {
  if (verdict === true) return undefined;
  if (verdict === false || verdict === '') return { message: 'The row is not valid.' };
  if (typeof verdict === 'string') return { message: verdict };
  const entries = isRecord(synchronous('A validator', verdict))
    ? Object.entries(verdict as object)
    : undefined;
  const problems = entries
    ?.filter(([, message]) => message && message !== true)
    .map(([path, message]) => ({ path, message: String(message) }));
  // An Error or a Map has no entries, and would pass for an object that finds nothing wrong.
  if (!problems || Object.prototype.toString.call(verdict) !== '[object Object]')
    throw new TypeError('A validator must return true, a message, or { column: message }.');
  if (problems.length === 0) return undefined;
  return { message: problems.map(({ path, message }) => `${path}: ${message}`).join('; '), problems };
}
