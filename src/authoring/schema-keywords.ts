/** What a keyword's value must be. */
export type KeywordType =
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

/** Every keyword is checked. Those with a meaning, in Markdown, are also offered and explained. */
type Keywords = Readonly<Record<string, readonly [type: KeywordType, meaning?: string]>>;

const DRAFT_7_KEYWORDS: Keywords = {
  type: ['type', 'The kind of value, or a list of kinds.'],
  description: ['text', 'What this is for. An agent reads it to decide what to pass.'],
  properties: ['namedSchemas', 'The schema of each named value.'],
  required: ['required', 'The properties that must be there, once defaults are applied.'],
  items: ['items', 'The schema of each item. Model providers refuse an array without it.'],
  default: ['any', 'The value to use where the caller gives none.'],
  enum: ['enum', 'The only values allowed.'],
  const: ['any', 'The one value allowed.'],
  format: ['text', 'A well-known form of text, which is checked.'],
  pattern: [
    'pattern',
    'A regular expression that must match somewhere in the text. Anchor it with `^` and `$`.',
  ],
  minLength: ['count', 'The fewest characters allowed.'],
  maxLength: ['count', 'The most characters allowed.'],
  minimum: ['number', 'The smallest number allowed.'],
  maximum: ['number', 'The largest number allowed.'],
  exclusiveMinimum: ['bound', 'The number must be greater than this.'],
  exclusiveMaximum: ['bound', 'The number must be less than this.'],
  multipleOf: ['positive', 'The number must be a whole multiple of this.'],
  minItems: ['count', 'The fewest items allowed.'],
  maxItems: ['count', 'The most items allowed.'],
  uniqueItems: ['flag', 'Whether the items must all differ.'],
  contains: ['schema', 'At least one item must fit this schema.'],
  additionalProperties: [
    'schema',
    '`false` refuses names that `properties` lacks. A schema describes their values.',
  ],
  patternProperties: ['namedSchemas', 'The schema of the values whose names match each regular expression.'],
  propertyNames: ['schema', 'Every name must fit this schema.'],
  minProperties: ['count', 'The fewest properties allowed.'],
  maxProperties: ['count', 'The most properties allowed.'],
  allOf: ['schemas', 'The value must fit each of these schemas.'],
  anyOf: ['schemas', 'The value must fit at least one of these schemas.'],
  oneOf: ['schemas', 'The value must fit exactly one of these schemas.'],
  not: ['schema', 'The value must not fit this schema.'],
  if: ['schema', 'Decides whether `then` or `else` applies.'],
  then: ['schema', 'Applies where the value fits `if`.'],
  else: ['schema', 'Applies where the value does not fit `if`.'],
  title: ['text', 'A short label for forms.'],
  examples: ['list', 'Values that show what is meant. They are not checked.'],
  writeOnly: ['any', 'Makes a variable a secret.'],
  $ref: ['reference', 'Uses another part of this schema, such as `#/$defs/address`.'],
  $defs: ['namedSchemas', 'Schemas for `$ref` to use.'],
  definitions: ['namedSchemas', 'The older name of `$defs`.'],
  $schema: ['any', 'The draft of JSON Schema. Without it, draft-07 applies.'],
  additionalItems: ['schema'],
  dependencies: ['dependencies'],
  $id: ['text'],
  $comment: ['text'],
  contentMediaType: ['text'],
  contentEncoding: ['text'],
  readOnly: ['flag'],
  nullable: ['any'],
  example: ['any'],
  id: ['any'],
};

const LATER_KEYWORDS: Keywords = {
  deprecated: ['flag', 'Whether callers should stop passing this.'],
  unevaluatedProperties: ['schema'],
  unevaluatedItems: ['schema'],
  contentSchema: ['schema'],
  prefixItems: ['schemas'],
  dependentSchemas: ['namedSchemas'],
  dependentRequired: ['dependencies'],
  minContains: ['count'],
  maxContains: ['count'],
  $anchor: ['text'],
  $dynamicAnchor: ['text'],
  $dynamicRef: ['text'],
  $recursiveRef: ['text'],
};

const typesOf = (keywords: Keywords): ReadonlyMap<string, KeywordType> =>
  new Map(Object.entries(keywords).map(([name, [type]]) => [name, type]));

export const KEYWORDS: Keywords = { ...DRAFT_7_KEYWORDS, ...LATER_KEYWORDS };
export const DRAFT_7 = typesOf(DRAFT_7_KEYWORDS);
/** These count only where `$schema` names 2019-09 or 2020-12. */
export const LATER_DRAFTS = typesOf(LATER_KEYWORDS);

/** Their subschemas describe the same value as the schema that holds them. */
export const IN_PLACE: ReadonlySet<string> = new Set(
  'allOf anyOf oneOf not if then else dependencies dependentSchemas'.split(' '),
);

export const TYPE_MEANINGS = {
  string: 'Text.',
  number: 'Any number.',
  integer: 'A whole number.',
  boolean: '`true` or `false`.',
  object: 'Named values, described by `properties`.',
  array: 'A list, described by `items`.',
  null: 'Only `null`.',
};

export const TYPES = Object.keys(TYPE_MEANINGS);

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

/** The formats that are offered. */
export const FORMAT_MEANINGS = {
  'date-time': 'A moment with its zone: `2030-01-31T09:30:00Z`.',
  date: 'A day: `2030-01-31`.',
  time: 'A time of day with its zone: `09:30:00Z`.',
  duration: 'A length of time: `PT1H30M`.',
  email: 'An email address.',
  hostname: 'A host name.',
  ipv4: 'An IPv4 address.',
  ipv6: 'An IPv6 address.',
  uri: 'A whole URI, with its scheme.',
  'uri-reference': 'A URI, which may be relative.',
  'uri-template': 'A URI with `{placeholders}`.',
  uuid: 'A UUID.',
  regex: 'A regular expression.',
  'json-pointer': 'A path into JSON: `/items/0`.',
  byte: 'Base64.',
  password: 'Any text. A variable with this format is a secret.',
};

export const STRING_FORMATS = [
  ...Object.keys(FORMAT_MEANINGS),
  ...'iso-time iso-date-time url iri iri-reference idn-email idn-hostname relative-json-pointer'.split(' '),
  ...'int32 int64 uint32 uint64 float double binary'.split(' '),
];
