import { flag, list, map, number, object, text, type Shape } from './shapes';

const TYPE: Shape = {
  values: {
    string: 'Text.',
    number: 'Any number.',
    integer: 'A whole number.',
    boolean: '`true` or `false`.',
    object: 'Named values, described by `properties`.',
    array: 'A list, described by `items`.',
    null: 'Only `null`.',
  },
};

const FORMATS = {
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

export const schema = (doc: string): Shape => object(doc, keywords);

function keywords(): Record<string, Shape> {
  const inner = schema('');
  return {
    type: { ...text('The kind of value, or a list of kinds.'), ...TYPE, each: TYPE },
    description: text('What this is for. An agent reads it to decide what to pass.'),
    properties: map('The schema of each named value.', inner),
    required: list('The properties that must be there, once defaults are applied.', { refersTo: 'property' }),
    items: { ...schema('The schema of each item. Model providers refuse an array without it.'), each: inner },
    default: number('The value to use where the caller gives none.'),
    enum: list('The only values allowed.'),
    const: number('The one value allowed.'),
    format: { ...text('A well-known form of text, which is checked.'), values: FORMATS },
    pattern: text('A regular expression that must match somewhere in the text. Anchor it with `^` and `$`.'),
    minLength: number('The fewest characters allowed.'),
    maxLength: number('The most characters allowed.'),
    minimum: number('The smallest number allowed.'),
    maximum: number('The largest number allowed.'),
    exclusiveMinimum: number('The number must be greater than this.'),
    exclusiveMaximum: number('The number must be less than this.'),
    multipleOf: number('The number must be a whole multiple of this.'),
    minItems: number('The fewest items allowed.'),
    maxItems: number('The most items allowed.'),
    uniqueItems: flag('Whether the items must all differ.'),
    contains: schema('At least one item must fit this schema.'),
    additionalProperties: {
      ...schema('`false` refuses names that `properties` lacks. A schema describes their values.'),
      fill: '${1:false}',
    },
    patternProperties: map('The schema of the values whose names match each regular expression.', inner),
    propertyNames: schema('Every name must fit this schema.'),
    minProperties: number('The fewest properties allowed.'),
    maxProperties: number('The most properties allowed.'),
    allOf: list('The value must fit each of these schemas.', inner),
    anyOf: list('The value must fit at least one of these schemas.', inner),
    oneOf: list('The value must fit exactly one of these schemas.', inner),
    not: schema('The value must not fit this schema.'),
    if: schema('Decides whether `then` or `else` applies.'),
    then: schema('Applies where the value fits `if`.'),
    else: schema('Applies where the value does not fit `if`.'),
    title: text('A short label for forms.'),
    examples: list('Values that show what is meant. They are not checked.'),
    deprecated: flag('Whether callers should stop passing this.'),
    writeOnly: flag('Makes a variable a secret.'),
    $ref: text('Uses another part of this schema, such as `#/$defs/address`.'),
    $defs: map('Schemas for `$ref` to use.', inner),
    definitions: map('The older name of `$defs`.', inner),
    $schema: {
      ...text('The draft of JSON Schema. Without it, draft-07 applies.'),
      values: {
        'http://json-schema.org/draft-07/schema#': 'The default.',
        'https://json-schema.org/draft/2019-09/schema':
          'Adds `unevaluatedProperties` and `dependentRequired`.',
        'https://json-schema.org/draft/2020-12/schema': 'Describes tuples with `prefixItems`.',
      },
    },
  };
}
