import { inputTypeOf } from '../../authoring/annotator';
import { spanOf } from '../../authoring/findings';
import type { Outline } from '../../authoring/rule-context';
import type { Shape } from '../../authoring/shapes';
import { schema } from '../../authoring/schema-shape';
import { flag, list, object, text } from '../../authoring/shapes';
import { kindOf, kindOfType, KINDS, type Kind, type SectionField } from '../../kinds';
import type { Script } from '../../model/script';
import type { Value } from '../../syntax/value';
import { ANNOTATIONS, DEPENDENCIES, ENVIRONMENT, PERMISSIONS } from '../shapes';
import { META_TYPES } from './metadata';
import type { EidosSyntax } from './read';
import type { NamedFunction } from './signature';

function fieldShape({ type, doc, choices }: SectionField): Shape {
  return type === 'list'
    ? list(doc, { names: choices })
    : { string: text, boolean: flag, schema, annotations: () => ANNOTATIONS }[type](doc);
}

function sectionShape({ types: [usual], doc, fields }: Kind, type: string): Shape {
  const shapes = Object.entries(fields).map(([name, field]) => [name, fieldShape(field)]);
  return object(type === usual ? doc : `Another name for \`${usual}\`.`, () => Object.fromEntries(shapes));
}

export function metaShape({ type = '', meta, functions }: EidosSyntax): Shape {
  const shapes = KINDS.flatMap((kind) => kind.types.map((name) => [name, sectionShape(kind, name)] as const));
  const kind = kindOfType(type);
  const present = (kind?.types ?? META_TYPES).filter((name) => meta.fields.has(name));
  const offered = present.length > 0 ? present : kind ? [type] : META_TYPES;
  const meanings = Object.fromEntries(shapes.map(([name, { doc = '' }]) => [name, doc]));
  const names = functions.filter(({ node, exported }) => node ?? exported).map(({ name }) => name);
  return object('', () => ({
    type: { ...text('The kind of script.'), values: meanings },
    funcName: { ...text('The function of this file that is called.'), names },
    ...Object.fromEntries(shapes.filter(([name]) => offered.includes(name))),
    dependencies: DEPENDENCIES,
    environment: ENVIRONMENT,
    permissions: PERMISSIONS,
  }));
}

/** The types of the parameters of the function that `funcName` names. */
export function parameterTypesOf(script: Script): readonly string[] {
  const { input, parameterTypes = [] } = kindOf(script);
  if (input !== 'object') return parameterTypes;
  const { entry } = script;
  if (entry?.bindByName) return entry.parameters.map(({ name }) => `${inputTypeOf(script)}['${name}']`);
  return [inputTypeOf(script), 'Toolcrib.ToolContext'];
}

/** Where `funcName`'s value stands between its quotes, if it is spelt out, and where the function's name does. */
export function referenceTo({ name, id }: NamedFunction, { node }: Value): Outline['entryReference'] {
  const { start, end } = spanOf(node);
  const isSpeltOut = /^(String|Template)Literal$/.test(node.type) && end - start === name.length + 2;
  return isSpeltOut ? { from: { start: start + 1, end: end - 1 }, to: spanOf(id) } : undefined;
}
