import type { Node } from '@babel/types';
import { splitDependency } from '../../formats/declarations';
import { isSchemaEnvelope } from '../../formats/promptx/metadata';
import type { NamedFunction } from '../../formats/eidos/signature';
import { parseSource } from '../../syntax/parse';
import { outlineOf, type Outline } from '../../formats/read';
import { isContainer, type Value } from '../../syntax/value';

export interface Span {
  start: number;
  end: number;
}

const MAX_VALUES = 50_000;

export function spanOf(node: Node): Span {
  return { start: node.start!, end: node.end! };
}

export function touches({ start, end }: Span, offset: number): boolean {
  return start <= offset && offset <= end;
}

/** Undefined where the text does not parse. The outline is missing where it is no script. */
export function tryOutline(file: string, text: string): { outline?: Outline } | undefined {
  try {
    return { outline: outlineOf(file, text, parseSource(file, text)) };
  } catch {
    return undefined;
  }
}

/** A field as it is written, even if other code may change it: a good guess serves an author best. */
export function written(owner: Value | undefined, name: string): Value | undefined {
  return isContainer(owner) ? owner.fields.get(name)?.value : undefined;
}

export function textIn(value: Value | undefined): string | undefined {
  return value?.kind === 'primitive' && typeof value.value === 'string' ? value.value : undefined;
}

export function isEnvelope(schema: Value): boolean {
  return isSchemaEnvelope((key) => !!written(schema, key));
}

export function inputSchemaOf(outline: Outline): Value | undefined {
  if (outline.format === 'eidos') return written(outline.section, 'inputJSONSchema');
  const { schema } = outline.parts;
  return isEnvelope(schema) ? written(schema, 'parameters') : schema;
}

export function packagesOf(outline: Outline): string[] {
  const declared =
    outline.format === 'eidos' ? written(outline.meta, 'dependencies') : outline.parts.dependencies;
  if (!isContainer(declared)) return [];
  if (declared.kind === 'object') return [...declared.fields.keys()];
  const items = [...declared.fields.values()].flatMap(({ value }) => textIn(value) ?? []);
  return items.map((item) => splitDependency(item)[0]);
}

/** The function that `funcName` names, and where that name stands between its quotes. */
export function entryOf(outline: Outline): { entry: NamedFunction; reference?: Span } | undefined {
  if (outline.format !== 'eidos') return undefined;
  const funcName = written(outline.meta, 'funcName');
  const entry = outline.functions.find(({ name }) => name === textIn(funcName));
  if (!funcName || !entry) return undefined;
  const { start, end } = spanOf(funcName.node);
  const isSpeltOut =
    /^(String|Template)Literal$/.test(funcName.node.type) && end - start === entry.name.length + 2;
  return { entry, reference: isSpeltOut ? { start: start + 1, end: end - 1 } : undefined };
}

/** What can be read of a schema. A computed part allows anything, and so does an object that is partly computed. */
export function readableSchema(root: Value | undefined): unknown {
  let room = MAX_VALUES;
  const convert = (value: Value | undefined, within: Value[]): unknown => {
    if (value?.kind === 'primitive') return value.value;
    if (!isContainer(value) || within.includes(value) || room-- < 0) return {};
    const fields = [...value.fields].map(([name, field]) => [name, convert(field.value, [...within, value])]);
    if (value.kind === 'array') return [...fields.map(([, item]) => item), ...(value.open ? [{}] : [])];
    const properties = written(value, 'properties');
    if (isContainer(properties) && properties.open) fields.push(['additionalProperties', true]);
    return Object.fromEntries(fields);
  };
  return convert(root, []);
}
