import { FORMAT_MEANINGS, KEYWORDS, TYPE_MEANINGS, type KeywordType } from './schema-keywords';
import { flag, list, map, number, object, text, type Shape } from './shapes';

const TYPE: Shape = { values: TYPE_MEANINGS };

/** What some keywords offer beyond what their kind of value does. */
const EXTRAS: Readonly<Record<string, Shape>> = {
  format: { values: FORMAT_MEANINGS },
  additionalProperties: { fill: '${1:false}' },
  writeOnly: { fill: flag('').fill },
  $schema: {
    fill: text('').fill,
    values: {
      'http://json-schema.org/draft-07/schema#': 'The default.',
      'https://json-schema.org/draft/2019-09/schema': 'Adds `unevaluatedProperties` and `dependentRequired`.',
      'https://json-schema.org/draft/2020-12/schema': 'Describes tuples with `prefixItems`.',
    },
  },
};

export const schema = (doc: string): Shape => object(doc, keywords);

/** By the kind of a keyword's value. The kinds without a row are written bare, as a number is. */
const SHAPES: Partial<Record<KeywordType, (doc: string) => Shape>> = {
  ...{ schema, list, text, flag, enum: list, pattern: text, reference: text },
  type: (doc) => ({ ...text(doc), ...TYPE, each: TYPE }),
  items: (doc) => ({ ...schema(doc), each: schema('') }),
  schemas: (doc) => list(doc, schema('')),
  namedSchemas: (doc) => map(doc, schema('')),
  required: (doc) => list(doc, { refersTo: 'property' }),
};

function keywords(): Record<string, Shape> {
  return Object.fromEntries(
    Object.entries(KEYWORDS).flatMap(([name, [kind, doc]]) =>
      doc ? [[name, { ...(SHAPES[kind] ?? number)(doc), ...EXTRAS[name] }]] : [],
    ),
  );
}
