import { isRecord, type JsonSchema } from '../base/json';

const HOLD_SCHEMAS = [
  ...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames'],
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'],
];
const NAME_SCHEMAS = [
  ...['properties', 'patternProperties', 'dependencies', 'dependentSchemas'],
  ...['definitions', '$defs'],
];

/** In draft 4 each of these keywords is a flag on the bound that it maps to. */
export const EXCLUSIVE_BOUNDS = Object.entries({ exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' });

/** A schema and every schema within it. Values, as in `default` or `enum`, are not schemas. */
export function* subschemasOf(schema: JsonSchema): Generator<JsonSchema> {
  yield schema;
  const children = [
    ...HOLD_SCHEMAS.flatMap((keyword) => schema[keyword]),
    ...NAME_SCHEMAS.map((keyword) => schema[keyword])
      .filter(isRecord)
      .flatMap((named) => Object.values(named)),
  ];
  for (const child of children.filter(isRecord)) yield* subschemasOf(child);
}
