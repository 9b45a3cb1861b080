import { tryOr } from './errors';

export type JsonSchema = Record<string, unknown>;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The fields of a value of unknown shape: none, unless it is an object. */
export const fieldsOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Undefined where the text is not JSON. */
export const tryParse = (text: string): unknown => tryOr((): unknown => JSON.parse(text), undefined);

/** As JSON Schema names it. A whole number is a `number` too. */
export const jsonTypeOf = (value: unknown): string =>
  value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;

/** The keys and indexes that lead to a part of a JSON value. */
export type Steps = readonly (string | number)[];

/** A copy in which each string, key and number has gone through `change`. An unchanged number stays a number. */
export function mapText(
  value: unknown,
  change: (text: string, at: Steps) => string | number,
  at: Steps = [],
): unknown {
  if (typeof value === 'string' || typeof value === 'number') {
    const changed = change(`${value}`, at);
    return changed === `${value}` ? value : changed;
  }
  if (Array.isArray(value)) return value.map((item, index) => mapText(item, change, [...at, index]));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => {
      const key = change(name, at);
      return [key, mapText(item, change, [...at, key])];
    }),
  );
}
