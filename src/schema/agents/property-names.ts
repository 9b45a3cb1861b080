// One property name that a model's API does not take makes it refuse the whole conversation.
import { fieldsOf, isRecord, listOf, type JsonSchema } from '../../base/json';
import { referent } from '../../base/json-pointer';
import { LIMITS } from '../../base/limits';
import { subschemasOf } from '../subschemas';

const LONGEST = 64;
/** The keywords whose schemas speak of the same value as their parent. */
const IN_PLACE = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'];

const isSafeName = (name: string): boolean => /^[\w.-]{1,64}$/.test(name);

function namesIn(schema: JsonSchema): string[] {
  const needs = [schema.dependencies, schema.dependentRequired].flatMap((all) =>
    Object.entries(fieldsOf(all)),
  );
  const names = [...Object.keys(fieldsOf(schema.properties)), ...listOf(schema.required), ...needs.flat(2)];
  return names.filter((name) => typeof name === 'string');
}

/** It has an underscore, so that it is no index, which JavaScript would move to the front of its object. */
function safeStem(name: string): string {
  const latin = name.normalize('NFKD').replace(/\p{M}/gu, '');
  const simple = latin.replace(/[^\w.-]+/g, '_').slice(0, LONGEST - 1);
  if (!/[a-z\d]/i.test(simple)) return 'field_';
  return simple.includes('_') && simple !== '__proto__' ? simple : `${simple}_`;
}

/** The names that agents are shown for a schema's properties, and the way back. */
export class PropertyNames {
  private readonly safe = new Map<string, string>();
  private readonly originals = new Map<string, string>();

  /** @param advertised the same schema with its references written out, which may lead anywhere in it */
  constructor(
    private readonly root: JsonSchema,
    advertised: JsonSchema = {},
  ) {
    const taken = new Set([...subschemasOf(root), ...subschemasOf(advertised)].flatMap(namesIn));
    for (const name of [...taken].filter((name) => !isSafeName(name))) {
      const stem = safeStem(name);
      let safe = stem;
      for (let count = 2; taken.has(safe); count++) safe = stem.slice(0, LONGEST - `${count}`.length) + count;
      taken.add(safe);
      this.safe.set(name, safe);
      this.originals.set(safe, name);
    }
  }

  readonly safeName = (name: string): string => this.safe.get(name) ?? name;
  readonly originalName = (name: string): string => this.originals.get(name) ?? name;

  /** A copy of a schema that has no references. Its properties keep their order, and their old names as titles. */
  advertise(schema: JsonSchema): JsonSchema {
    if (this.safe.size === 0) return schema;
    const copy = structuredClone(schema);
    const parts = [...subschemasOf(copy)];
    // First the values, while the schemas around them still have the old names.
    for (const part of parts) {
      const shown = (value: unknown) => this.withKeys(this.safe, value, [part]);
      for (const one of ['const', 'default']) if (one in part) part[one] = shown(part[one]);
      for (const many of ['enum', 'examples'])
        if (Array.isArray(part[many])) part[many] = part[many].map(shown);
    }
    for (const part of parts) {
      if (part.required) part.required = (part.required as string[]).map(this.safeName);
      if (!isRecord(part.properties)) continue;
      const properties = Object.entries(part.properties as Record<string, JsonSchema>);
      for (const [name, property] of properties) if (this.safe.has(name)) property.title ??= name;
      part.properties = Object.fromEntries(properties.map(([name, child]) => [this.safeName(name), child]));
    }
    return copy;
  }

  /** An agent's input under the schema's own names. Keys in free-form data stay as they are. */
  restore(value: unknown): unknown {
    return this.safe.size === 0 ? value : this.withKeys(this.originals, value, [this.root]);
  }

  private withKeys(renames: Map<string, string>, value: unknown, schemas: unknown[], depth = 0): unknown {
    if (typeof value !== 'object' || value === null || depth > LIMITS.valueDepth) return value;
    const parts = this.partsOf(schemas);
    if (parts.length === 0) return value;
    const inner = (item: unknown, schemasOf: (part: JsonSchema) => unknown) =>
      this.withKeys(renames, item, parts.flatMap(schemasOf), depth + 1);
    if (Array.isArray(value)) {
      return value.map((item, at) =>
        inner(item, ({ prefixItems, items, additionalItems }) => {
          const rest = Array.isArray(items) ? additionalItems : items;
          return listOf(prefixItems ?? items)[at] ?? rest;
        }),
      );
    }
    const named = new Set(parts.flatMap(namesIn));
    const entries = Object.entries(value).map(([key, item]) => {
      const [name, other] = [this.originalName(key), renames.get(key)];
      const schemasOf = ({ properties, patternProperties, additionalProperties }: JsonSchema) =>
        Object.hasOwn(fieldsOf(properties), name)
          ? fieldsOf(properties)[name]
          : [...Object.values(fieldsOf(patternProperties)), additionalProperties];
      // Given under both names, neither value is lost.
      const isRenamed = other !== undefined && named.has(name) && !Object.hasOwn(value, other);
      return [isRenamed ? other : key, inner(item, schemasOf)];
    });
    return Object.fromEntries(entries);
  }

  /** These schemas and all their branches. */
  private partsOf(schemas: unknown[]): JsonSchema[] {
    const parts = new Set(schemas.filter(isRecord));
    for (const part of parts) {
      const more = [referent(this.root, part.$ref), ...IN_PLACE.flatMap((keyword) => part[keyword])];
      for (const other of more.filter(isRecord)) parts.add(other);
    }
    return [...parts];
  }
}
