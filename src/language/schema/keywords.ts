/** What a keyword's value must be. */
export type Shape =
  | 'schema'
  | 'schemas'
  | 'namedSchemas'
  | 'items'
  | 'dependencies'
  | 'type'
  | 'enum'
  | 'required'
  | 'pattern'
  | 'reference'
  | 'text'
  | 'flag'
  | 'number'
  | 'bound'
  | 'positive'
  | 'count'
  | 'list'
  | 'any';

function table(byShape: Partial<Record<Shape, string>>): ReadonlyMap<string, Shape> {
  return new Map(
    Object.entries(byShape).flatMap(([shape, names]) =>
      names.split(' ').map((name) => [name, shape as Shape]),
    ),
  );
}

export const DRAFT_7 = table({
  type: 'type',
  namedSchemas: 'properties patternProperties definitions $defs',
  required: 'required',
  items: 'items',
  enum: 'enum',
  schema: 'additionalProperties additionalItems contains propertyNames not if then else',
  schemas: 'allOf anyOf oneOf',
  dependencies: 'dependencies',
  pattern: 'pattern',
  reference: '$ref',
  text: 'description title format $id $comment contentMediaType contentEncoding',
  flag: 'uniqueItems readOnly',
  number: 'minimum maximum',
  bound: 'exclusiveMinimum exclusiveMaximum',
  positive: 'multipleOf',
  count: 'minLength maxLength minItems maxItems minProperties maxProperties',
  list: 'examples',
  any: 'default const $schema writeOnly nullable example id',
});

/** These count only where `$schema` names 2019-09 or 2020-12. */
export const LATER_DRAFTS = table({
  schema: 'unevaluatedProperties unevaluatedItems contentSchema',
  schemas: 'prefixItems',
  namedSchemas: 'dependentSchemas',
  dependencies: 'dependentRequired',
  count: 'minContains maxContains',
  flag: 'deprecated',
  text: '$anchor $dynamicAnchor $dynamicRef $recursiveRef',
});

/** Their subschemas describe the same value as the schema that holds them. */
export const IN_PLACE: ReadonlySet<string> = new Set(
  'allOf anyOf oneOf not if then else dependencies dependentSchemas'.split(' '),
);

export const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];

/** What other languages call them. */
export const TYPE_ALIASES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    integer: 'int long bigint int32 int64',
    number: 'float double decimal num real',
    string: 'str text char date datetime',
    boolean: 'bool',
    object: 'dict map obj record json',
    array: 'list arr tuple',
  }).flatMap(([type, names]) => names.split(' ').map((name) => [name, type])),
);

export const FORMATS = [
  ...['date', 'time', 'date-time', 'iso-time', 'iso-date-time', 'duration', 'uri', 'uri-reference', 'url'],
  ...[
    'uri-template',
    'iri',
    'iri-reference',
    'email',
    'idn-email',
    'hostname',
    'idn-hostname',
    'ipv4',
    'ipv6',
  ],
  ...['regex', 'uuid', 'json-pointer', 'relative-json-pointer', 'byte', 'int32', 'int64', 'uint32', 'uint64'],
  ...['float', 'double', 'password', 'binary'],
];
