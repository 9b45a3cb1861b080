import { FORMAT_MEANINGS, KEYWORDS, TYPE_MEANINGS, type Shape as Kind } from './schema-keywords';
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

function shapeOf(kind: Kind, doc: string): Shape {
  switch (kind) {
    case 'type':
      return { ...text(doc), ...TYPE, each: TYPE };
    case 'schema':
      return schema(doc);
    case 'items':
      return { ...schema(doc), each: schema('') };
    case 'schemas':
      return list(doc, schema(''));
    case 'namedSchemas':
      return map(doc, schema(''));
    case 'required':
      return list(doc, { refersTo: 'property' });
    case 'enum':
    case 'list':
      return list(doc);
    case 'text':
    case 'pattern':
    case 'reference':
      return text(doc);
    case 'flag':
      return flag(doc);
    default:
      return number(doc);
  }
}

function keywords(): Record<string, Shape> {
  return Object.fromEntries(
    Object.entries(KEYWORDS).flatMap(([name, [kind, doc]]) =>
      doc ? [[name, { ...shapeOf(kind, doc), ...EXTRAS[name] }]] : [],
    ),
  );
}
