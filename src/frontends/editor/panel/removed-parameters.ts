import { isRecord, type JsonSchema } from '../../../base/json';
import { referent } from '../../../base/json-pointer';

/** Every schema that may apply to one value. */
class Declarations {
  private readonly parts = new Set<JsonSchema>();

  constructor(
    private readonly root: JsonSchema,
    schemas: unknown[] = [root],
  ) {
    for (const schema of schemas) this.add(schema);
  }

  has(name: string): boolean {
    return [...this.parts].some(
      ({ properties, required }) =>
        (isRecord(properties) && Object.hasOwn(properties, name)) ||
        (Array.isArray(required) && required.includes(name)),
    );
  }

  /** It lists properties, and does not say that there may be others. */
  get isClosed(): boolean {
    const parts = [...this.parts];
    return (
      parts.some(({ properties }) => properties) &&
      !parts.some((part) => part.additionalProperties || part.patternProperties || part.unevaluatedProperties)
    );
  }

  at(key: string | number): Declarations {
    const inner = [...this.parts].map(({ properties, additionalProperties, prefixItems, items }) => {
      if (typeof key === 'string')
        return isRecord(properties) && Object.hasOwn(properties, key)
          ? properties[key]
          : additionalProperties;
      const tuple = prefixItems ?? items;
      return (Array.isArray(tuple) && (tuple[key] as unknown)) || items;
    });
    return new Declarations(this.root, inner);
  }

  private add(schema: unknown): void {
    if (!isRecord(schema) || this.parts.has(schema)) return;
    this.parts.add(schema);
    const { $ref, allOf, anyOf, oneOf, if: condition, then, else: otherwise } = schema;
    const dependent = Object.values(schema.dependentSchemas ?? schema.dependencies ?? {});
    const others = [referent(this.root, $ref), allOf, anyOf, oneOf, condition, then, otherwise, dependent];
    for (const other of others.flat()) this.add(other);
  }
}

function pruned(value: unknown, now: Declarations, before?: Declarations): unknown {
  if (Array.isArray(value)) return value.map((item, index) => pruned(item, now.at(index), before?.at(index)));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name]) => now.has(name) || !(before ? before.has(name) : now.isClosed))
      .map(([name, item]) => [name, pruned(item, now.at(name), before?.at(name))]),
  );
}

/**
 * `params` without what the schema declared `before` and declares no more, at any depth. Where the earlier schema is
 * not known, that is whatever today's has no place for.
 */
export function withoutRemoved(params: unknown, now: JsonSchema, before?: JsonSchema): unknown {
  return pruned(params, new Declarations(now), before && new Declarations(before));
}
