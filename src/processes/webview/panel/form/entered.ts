import { roundedNumbersIn, roundingOf, type RoundedNumber } from '../../../../base/exact-numbers';
import { fieldsOf, isRecord, type JsonSchema } from '../../../../base/json';
import {
  choicesOf,
  isSame,
  itemSchemaOf,
  kindOf,
  own,
  propertiesOf,
  shapeOf,
  typesOf,
  variantsOf,
} from './shape';

/** The first number in typed text that would not be sent as typed. */
export function roundedIn(text: string, kind: 'number' | 'json'): RoundedNumber | undefined {
  const literal = text.trim();
  const rounded = kind === 'number' ? roundingOf(literal) : undefined;
  return rounded ? { literal, rounded, offset: 0 } : roundedNumbersIn(text)[0];
}

/** The value that typed text stands for. Text that is no number, is no JSON or would be rounded stays text. */
export function readText(text: string, kind: 'number' | 'json'): unknown {
  if (text.trim() === '') return undefined;
  if (roundedIn(text, kind)) return text;
  if (kind === 'number' && Number.isFinite(Number(text))) return Number(text);
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** The text that `readText` reads back as `value`. */
export function writeText(value: unknown, kind: 'number' | 'json'): string {
  if (value === undefined) return '';
  return typeof value === 'string' && readText(value, kind) === value ? value : JSON.stringify(value);
}

/** The properties that may have one value only, which tell one variant from another. */
export function constantsOf(shape: JsonSchema, root: JsonSchema): [string, unknown][] {
  return propertiesOf(shape).flatMap(({ name, schema }) => {
    const choices = choicesOf(shapeOf(schema, root, undefined));
    return choices?.length === 1 ? [[name, choices[0]] as [string, unknown]] : [];
  });
}

export function isOfType(shape: JsonSchema, value: unknown): boolean {
  const type = Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value;
  return typesOf(shape).some((name) => name === type || (name === 'integer' && type === 'number'));
}

/** The variant that fits `value` best. Among equals, `preferred` or else the first. */
export function variantFor(variants: JsonSchema[], root: JsonSchema, value: unknown, preferred = 0): number {
  const scores = variants.map((shape) => {
    if (value === undefined) return 0;
    if (!(choicesOf(shape)?.some((choice) => isSame(choice, value)) ?? isOfType(shape, value)))
      return -Infinity;
    if (constantsOf(shape, root).some(([name, constant]) => !isSame(own(value, name) ?? constant, constant)))
      return -1;
    return Object.keys(fieldsOf(value)).filter((name) => own(shape.properties, name)).length;
  });
  const best = Math.max(...scores);
  return scores[preferred] === best ? preferred : scores.indexOf(best);
}

/** `object` with one property changed, in place in its order. Undefined removes it. */
export function withProperty(object: unknown, name: string, value: unknown): Record<string, unknown> {
  const entries = new Map(Object.entries(fieldsOf(object)));
  if (value === undefined) entries.delete(name);
  else entries.set(name, value);
  return Object.fromEntries(entries);
}

/** What a required field, or an item of a list, holds while it is empty. */
export function emptyValueOf(shape: JsonSchema): unknown {
  const choices = choicesOf(shape);
  if (choices) return choices.length === 1 ? choices[0] : undefined;
  const [type, another] = typesOf(shape);
  return another ? undefined : type === 'object' ? {} : type === 'array' ? [] : undefined;
}

const MAX_MADE_DEPTH = 3;

/** `made` counts the enclosing values that nobody entered. Its bound ends a schema that requires itself. */
function filled(schema: unknown, root: JsonSchema, given: unknown, made: number): unknown {
  const general = shapeOf(schema, root, given);
  const variants = variantsOf(general, root, given);
  const shape = variants[variantFor(variants, root, given)] ?? general;
  if (Array.isArray(given)) {
    return given.map((item, index) => {
      const itemSchema = itemSchemaOf(shape, index);
      if (item !== undefined) return filled(itemSchema, root, item, made);
      const itemShape = shapeOf(itemSchema, root, item);
      return kindOf(itemShape) === 'text' ? '' : null;
    });
  }
  if (!isRecord(given) || made >= MAX_MADE_DEPTH) return given;
  return propertiesOf(shape).reduce((object, { name, schema: inner, required }) => {
    const value = own(given, name);
    const isMade = value === undefined && required;
    const present = isMade ? emptyValueOf(shapeOf(inner, root, value)) : value;
    return present === undefined
      ? object
      : withProperty(object, name, filled(inner, root, present, made + Number(isMade)));
  }, given);
}

/** What the form sends: what was entered, and the required lists, objects and constants that need no entry. */
export function paramsOf(schema: JsonSchema, entered: unknown): unknown {
  return filled(schema, schema, entered ?? {}, 0);
}
