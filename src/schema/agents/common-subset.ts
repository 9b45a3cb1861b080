// Rewrites a schema with no references into the keywords that every provider takes, wherever that keeps its exact
// meaning. Gemini takes the fewest. What cannot be rewritten stays, and client-rules.ts reports it.
import { isDeepStrictEqual } from 'node:util';
import { fieldsOf, isRecord, jsonTypeOf, listOf, type JsonSchema } from '../../base/json';

const NUMBER_KEYWORDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'];
const KEYWORDS_OF_TYPE: Record<string, string[]> = {
  string: ['minLength', 'maxLength', 'pattern', 'format'],
  number: [...NUMBER_KEYWORDS, 'format'],
  integer: [...NUMBER_KEYWORDS, 'format'],
  array: ['items', 'minItems', 'maxItems', 'uniqueItems'],
  object: ['properties', 'required', 'additionalProperties', 'minProperties', 'maxProperties'],
};
const TYPED_KEYWORDS = ['type', 'enum', ...Object.values(KEYWORDS_OF_TYPE).flat()];
const ANNOTATIONS = ['title', 'description', 'default'];
/** In characters. An `anyOf` beside a list of types goes into each type's branch, which could go on doubling. */
const LARGEST_REPEATED = 200;

const where = (schema: JsonSchema, keeps: (keyword: string) => boolean): JsonSchema =>
  Object.fromEntries(Object.entries(schema).filter(([keyword]) => keeps(keyword)));

const isOfType = (value: unknown, type: string) =>
  type === 'integer' ? Number.isInteger(value) : jsonTypeOf(value) === type;

function withNotesInWords({ examples, deprecated, ...schema }: JsonSchema): JsonSchema {
  const shown = listOf(examples).map((example) => JSON.stringify(example));
  const notes = [deprecated === true && 'Deprecated.', shown.length > 0 && `Examples: ${shown.join(', ')}`];
  const description = [schema.description, ...notes].filter(Boolean).join(' ');
  return notes.some(Boolean) ? { ...schema, description } : schema;
}

/** Undefined where they say different things under one keyword. */
function merged(first: JsonSchema, second: JsonSchema): JsonSchema | undefined {
  // Each of these depends on the keywords beside it.
  const clash = (a: JsonSchema, b: JsonSchema) =>
    ('additionalProperties' in a && 'properties' in b) ||
    [a, b].every((part) => ['if', 'then', 'else'].some((keyword) => keyword in part));
  if (clash(first, second) || clash(second, first)) return undefined;
  const result = { ...first };
  for (const [keyword, value] of Object.entries(second)) {
    const own = first[keyword];
    const isApart = () => Object.keys(fieldsOf(value)).every((name) => !Object.hasOwn(fieldsOf(own), name));
    if (!(keyword in first) || isDeepStrictEqual(own, value)) result[keyword] = value;
    else if (keyword === 'required') result.required = [...new Set([...listOf(own), ...listOf(value)])];
    else if (keyword === 'properties' && isApart())
      result.properties = { ...fieldsOf(own), ...fieldsOf(value) };
    else if (!ANNOTATIONS.includes(keyword)) return undefined;
  }
  return result;
}

function withoutAllOf(schema: JsonSchema): JsonSchema {
  const { allOf, ...rest } = schema;
  const whole = (listOf(allOf) as JsonSchema[]).reduce<JsonSchema | undefined>(
    (sum, part) => sum && merged(sum, part),
    rest,
  );
  // With one part, the two mean the same.
  return whole ?? (listOf(allOf).length === 1 && !rest.anyOf ? { ...rest, anyOf: allOf } : schema);
}

/** Whether no value can fit both. False where that is not plain to see. */
function areExclusive(a: JsonSchema, b: JsonSchema): boolean {
  const [first, second] = [a, b].map(({ type }) => (type === 'integer' ? 'number' : type));
  if (typeof first !== 'string' || typeof second !== 'string') return false;
  if (first !== second) return true;
  if (a.enum && b.enum)
    return !listOf(a.enum).some((one) => listOf(b.enum).some((other) => isDeepStrictEqual(one, other)));
  if (first === 'number')
    return Number(a.maximum) < Number(b.minimum) || Number(b.maximum) < Number(a.minimum);
  if (first !== 'object') return false;
  return [...listOf(a.required), ...listOf(b.required)].some((name) => {
    const [one, other] = [a, b].map(({ properties }) => fieldsOf(fieldsOf(properties)[name as string]));
    return areExclusive(one!, other!);
  });
}

function withoutOneOf(schema: JsonSchema): JsonSchema {
  const { oneOf, ...rest } = schema;
  const branches = listOf(oneOf) as JsonSchema[];
  const isPlain = branches.every((a, at) => branches.slice(at + 1).every((b) => areExclusive(a, b)));
  return oneOf && !rest.anyOf && isPlain ? { ...rest, anyOf: oneOf } : schema;
}

function withoutConst(schema: JsonSchema): JsonSchema {
  const { const: only, ...rest } = schema;
  const isAllowed = !rest.enum || listOf(rest.enum).some((choice) => isDeepStrictEqual(choice, only));
  return 'const' in schema && isAllowed ? { ...rest, enum: [only] } : schema;
}

/** For a schema of one type. Choices that are no text become bounds, or go where they are all that the type has. */
function withoutOtherChoices(schema: JsonSchema): JsonSchema {
  const { enum: listed, ...rest } = schema;
  const choices = [...new Set(listOf(listed))];
  if (choices.length === 0) return schema;
  if (schema.type === 'null' || (schema.type === 'boolean' && choices.length === 2)) return rest;
  if (schema.type !== 'number' && schema.type !== 'integer') return schema;
  const sorted = (choices as number[]).sort((a, b) => a - b);
  const [least, most] = [sorted[0]!, sorted.at(-1)!];
  const isRun = sorted.every(Number.isSafeInteger) && most - least === sorted.length - 1;
  if (!isRun && sorted.length > 1) return schema;
  return {
    ...rest,
    ...(isRun && { type: 'integer' }),
    minimum: Math.max(least, (rest.minimum as number | undefined) ?? least),
    maximum: Math.min(most, (rest.maximum as number | undefined) ?? most),
  };
}

function withInclusiveBounds(schema: JsonSchema): JsonSchema {
  const copy = { ...schema };
  if (copy.multipleOf === 1 && copy.type === 'number') copy.type = 'integer';
  if (copy.multipleOf === 1 && copy.type === 'integer') delete copy.multipleOf;
  if (copy.uniqueItems === false) delete copy.uniqueItems;
  for (const [exclusive, bound, sign] of [
    ['exclusiveMinimum', 'minimum', 1],
    ['exclusiveMaximum', 'maximum', -1],
  ] as const) {
    if (typeof copy[exclusive] !== 'number') continue;
    // With the sign, an upper bound is handled as a lower one.
    const [limit, stated] = [copy[exclusive] * sign, Number(copy[bound] ?? -Infinity * sign) * sign];
    const next = Math.floor(limit) + 1;
    if (stated <= limit) {
      if (copy.type !== 'integer' || !Number.isSafeInteger(next)) continue;
      copy[bound] = next * sign || 0;
    }
    delete copy[exclusive];
  }
  return copy;
}

/** One branch for each type, with that type's keywords. Choices with no type get theirs. */
function withOneType(schema: JsonSchema): JsonSchema {
  const choices = schema.enum as unknown[] | undefined;
  const named = schema.type ? ([schema.type].flat() as string[]) : (choices ?? []).map(jsonTypeOf);
  const types = [...new Set(named)].filter((type) => choices?.some((one) => isOfType(one, type)) ?? true);
  const isTooLarge = types.length > 1 && JSON.stringify(schema.anyOf ?? []).length > LARGEST_REPEATED;
  if (types.length === 0 || isTooLarge) return withInclusiveBounds(schema);
  const narrowed = (part: JsonSchema, type: string) => {
    const own = choices && { enum: choices.filter((choice) => isOfType(choice, type)) };
    const items = type === 'array' && !part.items && { items: {} };
    return withInclusiveBounds(withoutOtherChoices({ ...part, type, ...own, ...items }));
  };
  if (types.length === 1) return narrowed(schema, types[0]!);
  const anyOf = types.map((type) =>
    narrowed(
      where(schema, (keyword) => keyword === 'anyOf' || !!KEYWORDS_OF_TYPE[type]?.includes(keyword)),
      type,
    ),
  );
  return { ...where(schema, (keyword) => !TYPED_KEYWORDS.includes(keyword)), anyOf };
}

const STEPS = [withNotesInWords, withoutConst, withoutAllOf, withOneType, withoutOneOf];

/** The same for a schema's parts only: the root of a tool's input must stay a plain object. */
export function withCommonParts<T extends JsonSchema>(schema: T): T {
  const copy: JsonSchema = { ...schema };
  for (const keyword of ['items', 'additionalProperties', 'not', 'if', 'then', 'else'])
    if (isRecord(copy[keyword])) copy[keyword] = inCommonSubset(copy[keyword]);
  for (const keyword of ['allOf', 'anyOf', 'oneOf'])
    if (copy[keyword]) copy[keyword] = (copy[keyword] as JsonSchema[]).map(inCommonSubset);
  if (copy.properties) {
    const properties = Object.entries(copy.properties as Record<string, JsonSchema>);
    copy.properties = Object.fromEntries(properties.map(([name, part]) => [name, inCommonSubset(part)]));
  }
  return copy as T;
}

export function inCommonSubset(schema: JsonSchema): JsonSchema {
  return STEPS.reduce((result, step) => step(result), withCommonParts(schema));
}
