import { createRequire } from 'node:module';
import { messageOf, ToolcribError } from '../../../base/errors';
import { isRecord, type JsonSchema } from '../../../base/json';
import { SCHEMA_CONVERTERS } from '../../../protocol/script-guest';
import type * as Converters from './converters';
import { isRawShape, isStandardSchema, type LibrarySchema, type RawShape } from './library';
import { ZOD4_OPTIONS } from './zod4-options';

const converters = () => createRequire(__filename)(`./${SCHEMA_CONVERTERS}`) as typeof Converters;

function convert(schema: LibrarySchema): unknown {
  const { vendor, jsonSchema } = schema['~standard'] ?? {};
  if (schema._zod) {
    return (
      jsonSchema?.input({ target: 'draft-07', libraryOptions: ZOD4_OPTIONS }) ?? converters().zod4(schema)
    );
  }
  if (schema._def?.typeName) return converters().zod3(schema);
  if (vendor === 'arktype') {
    // A check that JSON Schema cannot express is still made by arktype.
    const options = { fallback: { predicate: ({ base }: { base: unknown }) => base } };
    return (
      jsonSchema?.input({ target: 'draft-07', libraryOptions: options }) ??
      (schema as { in: { toJsonSchema(options: object): unknown } }).in.toJsonSchema(options)
    );
  }
  if (jsonSchema) return jsonSchema.input({ target: 'draft-07' });
  if (vendor === 'valibot') return converters().valibot(schema);
  throw new Error(`${vendor} does not offer Standard JSON Schema`);
}

/** `place` is where the result will lie in a larger schema, as a JSON pointer. */
function converted(schema: LibrarySchema, place = ''): JsonSchema {
  const json = convert(schema);
  if (!isRecord(json)) throw new Error('its library gave no schema');
  return JSON.parse(JSON.stringify(json), (key, value: unknown) =>
    key === '$ref' && typeof value === 'string' ? value.replace(/^#/, () => `#${place}`) : value,
  ) as JsonSchema;
}

function isOptional(field: LibrarySchema): boolean {
  if (field._zod) return field._zod.optin !== undefined;
  if (field['~standard']?.vendor === 'valibot')
    return ['optional', 'exact_optional', 'nullish'].includes((field as { type: string }).type);
  try {
    if (field.isOptional) return field.isOptional();
    const verdict = field['~standard']!.validate(undefined);
    if (!(verdict instanceof Promise)) return !verdict.issues;
    verdict.catch(() => undefined);
  } catch {
    // Its author's own check did not expect a missing value.
  }
  return false;
}

function convertedShape(shape: RawShape): JsonSchema {
  // Alone, an optional field of zod 3 would become a choice between its type and nothing.
  if (Object.values(shape).every((field) => field._def?.typeName)) {
    const catchall = { _def: { typeName: 'ZodNever' } };
    const definition = { typeName: 'ZodObject', shape: () => shape, unknownKeys: 'strip', catchall };
    return converted({ _def: definition });
  }
  let draft: unknown;
  const properties = Object.entries(shape).map(([key, field]) => {
    const token = encodeURIComponent(key.replaceAll('~', '~0').replaceAll('/', '~1'));
    const { $schema, ...property } = converted(field, `/properties/${token}`);
    draft ??= $schema;
    return [key, property];
  });
  const required = Object.keys(shape).filter((key) => !isOptional(shape[key]!));
  return {
    $schema: draft,
    type: 'object',
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
  };
}

function holdsLibrarySchema(value: unknown, seen = new Set<unknown>()): boolean {
  if (isStandardSchema(value)) return true;
  if (typeof value !== 'object' || value === null || seen.has(value)) return false;
  seen.add(value);
  return Object.values(value).some((part) => holdsLibrarySchema(part, seen));
}

/**
 * The input side of a library's schema or of a raw shape, as JSON Schema. Anything else is given back as it is.
 * `what` starts the message of the INVALID_SCRIPT for one that cannot be converted.
 */
export function toJsonSchema(schema: unknown, what = 'The schema'): unknown {
  try {
    if (isStandardSchema(schema)) return converted(schema);
    if (isRawShape(schema)) return convertedShape(schema);
  } catch (error) {
    const cause = messageOf(error).split('\n')[0]!.replace(/[.:]$/, '');
    throw new ToolcribError('INVALID_SCRIPT', `${what} cannot be written as JSON Schema: ${cause}.`, {
      hint: 'Agents send JSON. Use types that JSON has, such as a string, and transform it into what you need.',
    });
  }
  if (!holdsLibrarySchema(schema)) return schema;
  throw new ToolcribError('INVALID_SCRIPT', `${what} mixes plain values with a library's schemas.`, {
    hint: 'Write all of it with the library, as in z.object({ … }), or all of it as JSON Schema.',
  });
}
