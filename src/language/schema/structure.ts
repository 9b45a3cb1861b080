import { IN_PLACE } from '../../authoring/schema-keywords';
import { referenceKeys } from '../../base/json-pointer';
import {
  computed,
  entriesOf,
  fieldOf,
  isAbsent,
  isContainer,
  stringIn,
  type Value,
} from '../../syntax/value';

/** What a `#/…` reference leads to. Undefined where it certainly leads nowhere. */
export function resolvePointer(root: Value, reference: string): Value | undefined {
  if (reference === '#' || reference === '#/') return root;
  const keys = referenceKeys(reference);
  if (!keys) return computed(root.node);
  let value = root;
  for (const key of keys) {
    if (value.kind === 'primitive') return undefined;
    value = fieldOf(value, key);
  }
  return isAbsent(value) ? undefined : value;
}

export function typesOf(schema: Value): string[] {
  const type = fieldOf(schema, 'type');
  const values = type.kind === 'array' ? entriesOf(type).map(({ value }) => value) : [type];
  return values.flatMap((value) => stringIn(value) ?? []);
}

/** The names that a schema and its branches declare. Undefined where it lets in others, or is not known. */
export function propertyNamesOf(schema: Value, root: Value): Set<string> | undefined {
  const names = new Set<string>();
  const schemas = new Set([schema]);
  let declaresAny = false;
  for (const current of schemas) {
    if (current.kind === 'primitive') continue;
    if (!isContainer(current) || current.open) return undefined;
    for (const { name, value } of entriesOf(current)) {
      const isMap = name === 'dependencies' || name === 'dependentSchemas';
      if (current.kind === 'array') schemas.add(value);
      else if (name === 'properties') {
        if (value.kind !== 'object' || value.open) return undefined;
        for (const property of value.fields.keys()) names.add(property);
        declaresAny = true;
      } else if (name === 'patternProperties') return undefined;
      else if (name === 'additionalProperties' && (value.kind !== 'primitive' || value.value))
        return undefined;
      else if (name === '$ref')
        schemas.add(resolvePointer(root, stringIn(value) ?? '') ?? computed(value.node));
      else if (isMap && isContainer(value)) for (const entry of entriesOf(value)) schemas.add(entry.value);
      else if (IN_PLACE.has(name)) schemas.add(value);
    }
  }
  return declaresAny ? names : undefined;
}
