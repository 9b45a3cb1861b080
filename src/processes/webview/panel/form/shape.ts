import { fieldsOf, isRecord, listOf, type JsonSchema } from '../../../../base/json';
import { referent } from '../../../../base/json-pointer';
import { snakeCase } from '../../../../base/words';

export type Kind = 'choice' | 'text' | 'number' | 'object' | 'array' | 'json';

const PATH_WORD = /(^|_)(path|file|filename|filepath|dir|directory|folder)s?$|^(source|destination)$/;

export const own = (value: unknown, key: string): unknown =>
  typeof value === 'object' && value !== null && Object.hasOwn(value, key)
    ? (value as JsonSchema)[key]
    : undefined;
export const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** As much of "both apply" as a form needs. Validation uses the schema itself. */
export function merged(first: JsonSchema, second: JsonSchema): JsonSchema {
  const properties = new Map(Object.entries(fieldsOf(first.properties)));
  for (const [name, schema] of Object.entries(fieldsOf(second.properties)))
    properties.set(name, properties.has(name) ? { allOf: [properties.get(name), schema] } : schema);
  const required = [...listOf(first.required), ...listOf(second.required)];
  return {
    ...first,
    ...second,
    ...(properties.size > 0 && { properties: Object.fromEntries(properties) }),
    ...(required.length > 0 && { required }),
  };
}

/** Whether an `if` holds, by its constants and required names. Undefined while what it tests is not set. */
function holds(condition: unknown, value: unknown, base: JsonSchema): boolean | undefined {
  const { properties, required } = fieldsOf(condition);
  const valueOf = (name: string) => own(value, name) ?? own(own(base.properties, name), 'default');
  const tests = Object.entries(fieldsOf(properties)).map(([name, schema]) => {
    const choices = choicesOf(fieldsOf(schema));
    return valueOf(name) === undefined ? undefined : choices?.some((choice) => isSame(choice, valueOf(name)));
  });
  tests.push(...listOf(required).map((name) => valueOf(String(name)) !== undefined));
  if (tests.includes(false)) return false;
  return tests.length === 0 || tests.includes(undefined) ? undefined : true;
}

/** One schema for `value`: references followed, and `allOf` and the conditions that hold merged in. */
export function shapeOf(
  schema: unknown,
  root: JsonSchema,
  value: unknown,
  seen = new Set<unknown>(),
): JsonSchema {
  if (!isRecord(schema) || seen.has(schema)) return {};
  seen.add(schema);
  const { $ref, allOf, if: condition, then, else: otherwise, ...rest } = schema;
  let shape = merged(shapeOf(referent(root, $ref), root, value, seen), rest);
  const add = (part: unknown) => (shape = merged(shape, shapeOf(part, root, value, seen)));
  const decide = (test: unknown, yes: unknown, no: unknown) => {
    const verdict = holds(test, value, shape);
    if (verdict !== undefined) add(verdict ? yes : no);
  };
  for (const part of listOf(allOf)) {
    // The condition of a part tests properties, and their defaults, that this schema declares.
    const { if: test, then: yes, else: no } = fieldsOf(part);
    add(test === undefined ? part : { ...fieldsOf(part), if: undefined });
    if (test !== undefined) decide(test, yes, no);
  }
  if (condition !== undefined) decide(condition, then, otherwise);
  // `anyOf: [X, null]` is how generated schemas say "an optional X".
  const { oneOf, anyOf, ...plain } = shape;
  const [only, ...others] = listOf(oneOf ?? anyOf).filter((branch) => own(branch, 'type') !== 'null');
  return only && others.length === 0 ? merged(shapeOf(only, root, value, seen), plain) : shape;
}

export function typesOf({ type, properties, items }: JsonSchema): string[] {
  const types = [type ?? (properties ? 'object' : items ? 'array' : [])].flat();
  return types.filter((name): name is string => typeof name === 'string' && name !== 'null');
}

export function choicesOf(shape: JsonSchema): unknown[] | undefined {
  if ('const' in shape) return [shape.const];
  if (Array.isArray(shape.enum)) return shape.enum;
  const branches = listOf(shape.oneOf ?? shape.anyOf).map(fieldsOf);
  if (branches.length > 0 && branches.every((branch) => 'const' in branch))
    return branches.map((it) => it.const);
  return isSame(typesOf(shape), ['boolean']) ? [true, false] : undefined;
}

/** The whole schema of each alternative, where `oneOf`, `anyOf` or a list of types gives several. */
export function variantsOf(shape: JsonSchema, root: JsonSchema, value: unknown): JsonSchema[] {
  if (choicesOf(shape)) return [];
  const { oneOf, anyOf, title: _title, ...base } = shape;
  const branches = listOf(oneOf ?? anyOf)
    .map((branch) => shapeOf(branch, root, value))
    .filter(({ type }) => type !== 'null');
  if (branches.some((branch) => typesOf(branch).length > 0 || choicesOf(branch)))
    return branches.map((branch) => merged(base, { ...branch, oneOf: undefined, anyOf: undefined }));
  return typesOf(shape).length > 1 ? typesOf(shape).map((type) => ({ ...base, type })) : [];
}

export function kindOf(shape: JsonSchema): Kind {
  if (choicesOf(shape)) return 'choice';
  const [type] = typesOf(shape);
  if (type === 'string') return 'text';
  if (type === 'number' || type === 'integer') return 'number';
  if (type === 'object') return propertiesOf(shape).length > 0 ? 'object' : 'json';
  return type === 'array' ? 'array' : 'json';
}

export interface Property {
  name: string;
  schema: unknown;
  /** A default stands in for a missing value, so a property that has one is never required. */
  required: boolean;
}

export function propertiesOf({ properties, required }: JsonSchema): Property[] {
  const listed = listOf(required).filter((name) => typeof name === 'string');
  return [...new Set([...Object.keys(fieldsOf(properties)), ...listed])].map((name) => {
    const schema = own(properties, name);
    const isListed = listed.includes(name) || own(schema, 'required') === true;
    return { name, schema, required: isListed && own(schema, 'default') === undefined };
  });
}

export function itemSchemaOf({ prefixItems, items, additionalItems }: JsonSchema, index: number): unknown {
  return listOf(prefixItems ?? items)[index] ?? (Array.isArray(items) ? additionalItems : items);
}

export function isPath(name: string, { format }: JsonSchema): boolean {
  return PATH_WORD.test(snakeCase(name)) || /path|file|directory/.test(String(format));
}
