// What clients are shown. It may allow more than the script's own schema, against which each call is still checked.
import type { Tool } from '@modelcontextprotocol/server';
import { isRecord, listOf, type JsonSchema } from '../../base/json';
import { withCommonParts } from './common-subset';
import { branchesOf, choicesOf, conditionsOf, dependenciesOf, propertiesOf } from './conditions';
import { portable } from './portable';
import { PropertyNames } from './property-names';
import { repairerFor } from './repairs';

export interface Advertised {
  schema: Tool['inputSchema'];
  /** The value is no object, so it travels in a property: `input` or `result`. */
  wrapped: boolean;
  conditions: string[];
}

export interface AdvertisedInput extends Advertised {
  /** What the script is called with, given an agent's arguments: unwrapped, repaired, and under its own names. */
  paramsOf(args: Record<string, unknown>): unknown;
  /** The script's own name for an advertised property. */
  originalName(name: string): string;
}

interface Fields {
  properties: Map<string, JsonSchema>;
  required: Set<string>;
}

function eitherOf(schemas: JsonSchema[]): JsonSchema {
  const distinct = [...new Map(schemas.map((schema) => [JSON.stringify(schema), schema])).values()];
  if (distinct.length === 1) return distinct[0]!;
  if (!distinct.every(choicesOf)) return { anyOf: distinct };
  const choices = new Map(
    distinct.flatMap((schema) => choicesOf(schema)!).map((one) => [JSON.stringify(one), one]),
  );
  const { description, type } = distinct[0]!;
  return {
    ...(distinct.every((schema) => schema.type === type) && { type }),
    description,
    enum: [...choices.values()],
  };
}

/** Every property that any branch knows, and those that all of them require. */
function mergedFields(schema: JsonSchema): Fields {
  const properties = new Map(propertiesOf(schema));
  const required = new Set(listOf(schema.required) as string[]);
  const groups = [
    ...branchesOf(schema.allOf).map((part) => [part]),
    ...[schema.oneOf, schema.anyOf].filter(Boolean).map(branchesOf),
    ...(schema.if ? [[schema.then, schema.else].map((part) => (isRecord(part) ? part : {}))] : []),
  ];
  for (const branches of groups.map((group) => group.map(mergedFields))) {
    for (const name of new Set(branches.flatMap((branch) => [...branch.properties.keys()]))) {
      const forms = branches.map((branch) => branch.properties.get(name)).filter(isRecord);
      if (!properties.has(name)) properties.set(name, eitherOf(forms));
      else if (branches.length === 1) properties.set(name, { ...forms[0], ...properties.get(name) });
    }
    for (const name of branches[0]?.required ?? []) {
      if (branches.every((branch) => branch.required.has(name))) required.add(name);
    }
  }
  return { properties, required };
}

function objectSchema({ properties, required }: Fields, rest: JsonSchema = {}): Tool['inputSchema'] {
  const unnamed = [...required].filter((name) => !properties.has(name)).map((name) => [name, {}]);
  return {
    type: 'object',
    ...rest,
    properties: Object.fromEntries([...properties, ...unnamed]) as Tool['inputSchema']['properties'],
    ...(required.size > 0 && { required: [...required] }),
  };
}

function wrap(name: string, schema: JsonSchema): Advertised {
  const fields = { properties: new Map([[name, schema]]), required: new Set([name]) };
  return { schema: objectSchema(fields), wrapped: true, conditions: [] };
}

function mayBeObject(schema: JsonSchema): boolean {
  const choices = [schema.oneOf, schema.anyOf].filter(Boolean).map(branchesOf);
  return (
    [schema.type ?? 'object'].flat().includes('object') &&
    branchesOf(schema.allOf).every(mayBeObject) &&
    choices.every((branches) => branches.some(mayBeObject))
  );
}

function rootKeywords({ title, description, additionalProperties }: JsonSchema): JsonSchema {
  return { title, description, additionalProperties };
}

export function advertisedInput(original: JsonSchema = {}): AdvertisedInput {
  const written = portable(original, 'input');
  const names = new PropertyNames(original, written);
  const schema = names.advertise(written);
  let repair: ((input: unknown) => unknown) | undefined;
  const paramsOf = (input: unknown) => names.restore((repair ??= repairerFor(original, names))(input));
  const shown = (advertised: Advertised) => ({
    ...advertised,
    schema: withCommonParts(advertised.schema),
    originalName: names.originalName,
  });
  if (!mayBeObject(schema))
    return { ...shown(wrap('input', schema)), paramsOf: ({ input = null }) => paramsOf(input) };
  const fields = mergedFields(schema);
  // Defaults are filled in before the input is checked, so such a field need not be sent.
  for (const [name, property] of propertiesOf(schema))
    if ('default' in property) fields.required.delete(name);
  const conditions = [...conditionsOf(schema), ...dependenciesOf(original, names.safeName)];
  return {
    ...shown({ schema: objectSchema(fields, rootKeywords(schema)), wrapped: false, conditions }),
    paramsOf,
  };
}

/** It must allow all that the original does, since clients check results against it. */
export function advertisedOutput(original: JsonSchema): Advertised {
  const schema = portable(original, 'output');
  if (schema.type !== 'object') return wrap('result', schema);
  const fields = mergedFields({ ...schema, allOf: undefined, anyOf: undefined });
  return { schema: objectSchema(fields, rootKeywords(schema)), wrapped: false, conditions: [] };
}
