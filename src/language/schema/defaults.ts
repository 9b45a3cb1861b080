import { isDeepStrictEqual } from 'node:util';
import { isRecord, jsonTypeOf } from '../../base/json';
import { fieldOf, isUndefined, toJson, type Value } from '../../syntax/value';
import { TYPES } from '../../authoring/schema-keywords';
import { typesOf } from './structure';

type Comparison = (actual: number, limit: number) => boolean;
const atLeast: Comparison = (actual, limit) => actual >= limit;
const atMost: Comparison = (actual, limit) => actual <= limit;

const LIMITS: Record<string, Record<string, Comparison>> = {
  number: {
    minimum: atLeast,
    maximum: atMost,
    exclusiveMinimum: (actual, limit) => actual > limit,
    exclusiveMaximum: (actual, limit) => actual < limit,
    multipleOf: (actual, step) => step <= 0 || Math.abs(actual / step - Math.round(actual / step)) < 1e-9,
  },
  string: { minLength: atLeast, maxLength: atMost },
  array: { minItems: atLeast, maxItems: atMost },
};

function limitBroken(data: unknown, schema: Value): string | undefined {
  const size = typeof data === 'string' || Array.isArray(data) ? [...data].length : Number(data);
  for (const [keyword, holds] of Object.entries(LIMITS[jsonTypeOf(data)] ?? {})) {
    const limit = toJson(fieldOf(schema, keyword));
    if (typeof limit === 'number' && !holds(size, limit)) return `${keyword} is ${limit}`;
  }
  return undefined;
}

function partBroken(data: unknown, schema: Value): string | undefined {
  if (Array.isArray(data)) {
    if (!isUndefined(fieldOf(schema, 'prefixItems'))) return undefined;
    const reason = data.map((item) => whyRefused(item, fieldOf(schema, 'items'))).find(Boolean);
    return reason && `for its items, ${reason}`;
  }
  if (!isRecord(data)) return undefined;
  const properties = fieldOf(schema, 'properties');
  for (const [name, field] of Object.entries(data)) {
    const reason = whyRefused(field, fieldOf(properties, name));
    if (reason) return `for ${name}, ${reason}`;
  }
  const required = toJson(fieldOf(schema, 'required'));
  const isMissing = (name: string) => {
    const property = fieldOf(properties, name);
    return !(name in data) && (isUndefined(property) || isUndefined(fieldOf(property, 'default')));
  };
  const missing = Array.isArray(required) ? required.map(String).find(isMissing) : undefined;
  return missing && `${missing} is required`;
}

/**
 * Why a schema certainly refuses `data`. A compiled validator would cost many times the whole check, and
 * would run the schema's `pattern`; this passes over patterns, formats, references and branches.
 */
export function whyRefused(data: unknown, schema: Value): string | undefined {
  if (schema.kind !== 'object') return undefined;
  const [types, actual] = [typesOf(schema), jsonTypeOf(data)];
  const isOfType =
    types.includes(actual) ||
    (types.includes('integer') && Number.isInteger(data)) ||
    (data === null && !!toJson(fieldOf(schema, 'nullable')));
  if (!isOfType && types.length > 0 && types.every((type) => TYPES.includes(type)))
    return `the type is ${types.join(' or ')}`;
  const [choices, only] = [toJson(fieldOf(schema, 'enum')), toJson(fieldOf(schema, 'const'))];
  if (Array.isArray(choices) && !choices.some((choice) => isDeepStrictEqual(choice, data)))
    return 'enum does not list it';
  if (only !== undefined && typeof only !== 'symbol' && !isDeepStrictEqual(only, data))
    return 'const is another value';
  return limitBroken(data, schema) ?? partBroken(data, schema);
}
