import { isRecord, type JsonSchema } from '../../protocol/json';

/** One parameter, as much of its schema as a prompt needs. The guest does the validating. */
export interface Field {
  name: string;
  description: string;
  required: boolean;
  /** A JSON Schema type, or `any`. */
  type: string;
  choices?: unknown[];
  default?: unknown;
  secret: boolean;
  isPath: boolean;
}

const PATH_WORD = /(^|_)(path|file|filename|filepath|dir|directory|folder)$/;
const MAX_DEPTH = 8;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Follows a `$ref` within the same schema. */
function resolved(schema: unknown, root: JsonSchema): JsonSchema {
  if (!isRecord(schema)) return {};
  if (typeof schema.$ref !== 'string' || !schema.$ref.startsWith('#/')) return schema;
  const step = (at: unknown, key: string) => (isRecord(at) ? at[key] : undefined);
  const target = schema.$ref.slice(2).split('/').reduce(step, root);
  return { ...(isRecord(target) && target), ...schema };
}

/** The schema and its branches. Only the branches that always apply can make a parameter required. */
function* branchesOf(
  schema: unknown,
  root: JsonSchema,
  always = true,
  depth = 0,
): Generator<[JsonSchema, boolean]> {
  if (!isRecord(schema) || depth > MAX_DEPTH) return;
  const own = resolved(schema, root);
  yield [own, always];
  for (const part of listOf(own.allOf)) yield* branchesOf(part, root, always, depth + 1);
  for (const part of [...listOf(own.oneOf), ...listOf(own.anyOf), own.then, own.else]) {
    yield* branchesOf(part, root, false, depth + 1);
  }
}

function fieldOf(name: string, schema: JsonSchema, required: boolean): Field {
  const types = [schema.type].flat().filter((type) => typeof type === 'string' && type !== 'null');
  const type = types.length === 1 ? String(types[0]) : 'any';
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replaceAll('-', '_')
    .toLowerCase();
  const description = schema.description ?? schema.title;
  return {
    name,
    description: typeof description === 'string' ? description : '',
    required: required && schema.default === undefined,
    type,
    choices: Array.isArray(schema.enum) ? schema.enum : type === 'boolean' ? [true, false] : undefined,
    default: schema.default,
    secret: schema.writeOnly === true || schema.format === 'password',
    isPath: type === 'string' && (PATH_WORD.test(words) || /path|file|directory/.test(String(schema.format))),
  };
}

export function fieldsOf(schema: JsonSchema = {}): Field[] {
  const branches = [...branchesOf(schema, schema)];
  const required = new Set(branches.flatMap(([branch, always]) => (always ? listOf(branch.required) : [])));
  const schemas = new Map<string, JsonSchema>();
  for (const [{ properties }] of branches) {
    for (const [name, property] of Object.entries(isRecord(properties) ? properties : {})) {
      if (!schemas.has(name)) schemas.set(name, resolved(property, schema));
    }
  }
  for (const name of required) if (typeof name === 'string' && !schemas.has(name)) schemas.set(name, {});
  return [...schemas].map(([name, property]) => fieldOf(name, property, required.has(name)));
}

const FITS: Record<string, (value: unknown) => boolean> = {
  number: Number.isFinite,
  integer: Number.isSafeInteger,
  array: Array.isArray,
  object: isRecord,
};

/** The value that typed text stands for, or undefined where it is not of that type. */
export function parseValue(type: string, text: string): { value: unknown } | undefined {
  if (type === 'string') return { value: text };
  try {
    const isNumeric = (type === 'number' || type === 'integer') && text.trim() !== '';
    const value: unknown = isNumeric ? Number(text) : JSON.parse(text);
    return (FITS[type]?.(value) ?? true) ? { value } : undefined;
  } catch {
    return type === 'any' ? { value: text } : undefined;
  }
}

/** The text that `parseValue` reads back as `value`. */
export function formatValue(type: string, value: unknown): string {
  if (value === undefined) return '';
  return type === 'string' && typeof value === 'string' ? value : JSON.stringify(value);
}
