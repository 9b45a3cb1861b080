// Takes a JSON Schema apart into simple alternatives, which together accept at least all that it does.
import { fieldsOf, isRecord, listOf, type JsonSchema } from '../../base/json';
import { referent } from '../../base/json-pointer';

const TYPES = ['object', 'array', 'string', 'number', 'boolean', 'null'];
const MOST_REFERENCES = 50;

/** Thrown where a schema cannot be followed. Its message completes "Cannot tell …: ". */
export class Undecidable extends Error {}

/** A schema with one `type`, and no `$ref`, `enum`, `allOf`, `anyOf` or `oneOf`. */
export type Alternative = JsonSchema & { type: string };

export function targetOf(reference: unknown, root: unknown): unknown {
  const target = referent(root, reference);
  if (target === undefined) throw new Undecidable(`${String(reference)} cannot be followed`);
  return target;
}

export function typesOf({ type, nullable }: JsonSchema): string[] {
  return type === undefined
    ? TYPES
    : [...([type].flat() as string[]), ...(nullable === true ? ['null'] : [])];
}

export const allowsType = (schema: JsonSchema, type: string): boolean =>
  typesOf(schema).some((allowed) => allowed === type || (allowed === 'number' && type === 'integer'));

export function valuesOf(schema: JsonSchema): unknown[] | undefined {
  return 'const' in schema ? [schema.const] : (schema.enum as unknown[] | undefined);
}

/** Accepts at least what both accept: where both have a keyword, one of them is enough for that. */
function merged(first: JsonSchema, second: JsonSchema): JsonSchema {
  const both = { ...first, ...second };
  if (first.properties && second.properties) {
    const [outer, inner] = [fieldsOf(first.properties), fieldsOf(second.properties)];
    const joined = Object.entries(inner).map(([name, schema]) => [
      name,
      Object.hasOwn(outer, name)
        ? { allOf: [outer[name], schema], default: fieldsOf(outer[name]).default }
        : schema,
    ]);
    both.properties = { ...outer, ...Object.fromEntries(joined) };
  }
  if (first.required && second.required)
    both.required = [...listOf(first.required), ...listOf(second.required)];
  if ('type' in second && !('nullable' in second)) delete both.nullable;
  return both;
}

/** The schema that accepts only `value`. It keeps the `pattern` and `format` that the value is known to fit. */
function onlyValue(value: unknown, { pattern, format }: JsonSchema = {}): Alternative {
  const known = { const: value, pattern, format };
  if (typeof value === 'number')
    return { ...known, type: Number.isInteger(value) ? 'integer' : 'number', minimum: value, maximum: value };
  if (typeof value === 'string')
    return { ...known, type: 'string', minLength: [...value].length, maxLength: [...value].length };
  if (Array.isArray(value)) {
    const prefixItems = value.map((item: unknown) => ({ const: item }));
    return {
      ...known,
      type: 'array',
      prefixItems,
      items: false,
      minItems: value.length,
      maxItems: value.length,
    };
  }
  if (!isRecord(value)) return { ...known, type: value === null ? 'null' : 'boolean' };
  const properties = Object.fromEntries(Object.entries(value).map(([name, item]) => [name, { const: item }]));
  return { ...known, type: 'object', properties, required: Object.keys(value), additionalProperties: false };
}

export function* alternativesOf(given: unknown, root: unknown, followed = 0): Generator<Alternative> {
  if (given === false) return;
  if (followed > MOST_REFERENCES) throw new Undecidable('its references lead in a circle');
  const schema = fieldsOf(given);
  const { $ref, allOf, anyOf, oneOf, ...rest } = schema;
  const within = (outer: JsonSchema, inner: unknown, steps = 0) =>
    alternativesOf(inner === false ? false : merged(outer, fieldsOf(inner)), root, followed + steps);
  if ($ref !== undefined) return yield* within({ ...schema, $ref: undefined }, targetOf($ref, root), 1);
  if (listOf(allOf).length > 0) {
    const [first, ...others] = listOf(allOf);
    const inner =
      first === false ? false : { ...fieldsOf(first), allOf: [...listOf(fieldsOf(first).allOf), ...others] };
    return yield* within(schema, inner);
  }
  if (anyOf ?? oneOf) {
    for (const branch of listOf(anyOf ?? oneOf)) yield* within(anyOf ? { ...rest, oneOf } : rest, branch);
    return;
  }
  const values = valuesOf(rest);
  if (values)
    return yield* values.map((value) => onlyValue(value, rest)).filter(({ type }) => allowsType(rest, type));
  for (const type of typesOf(rest)) {
    if (type === 'boolean') yield* [onlyValue(true), onlyValue(false)];
    else yield type === 'null' ? onlyValue(null) : { ...rest, type, nullable: undefined };
  }
}
