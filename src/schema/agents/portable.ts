// Rewrites a valid schema of any draft into one that means the same in all of them, or else allows more.
import { tryOr } from '../../base/errors';
import { fieldsOf, isRecord, listOf, type JsonSchema } from '../../base/json';
import { referent } from '../../base/json-pointer';
import { EXCLUSIVE_BOUNDS } from '../subschemas';

const ANNOTATIONS = ['title', 'description', 'default', 'examples', 'deprecated'];
const PLAIN_KEYWORDS = [
  ...ANNOTATIONS,
  ...['type', 'enum', 'const'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'minLength', 'maxLength', 'pattern'],
  ...['minItems', 'maxItems', 'uniqueItems', 'minProperties', 'maxProperties'],
];
// A client refuses a result that breaks the output schema, and judges these otherwise than the guest may.
const INPUT_KEYWORDS = ['format', 'multipleOf'];
const CONDITIONS = ['not', 'if', 'then', 'else'];
// References are written out, which could go on doubling.
const MOST_REFERENCES = 500;

function plainPartOf(schema: JsonSchema, keywords: string[]): JsonSchema {
  const copy = Object.fromEntries(Object.entries(schema).filter(([keyword]) => keywords.includes(keyword)));
  if (schema.nullable === true && copy.type) copy.type = [...new Set([copy.type, 'null'].flat())];
  if (!tryOr(() => new RegExp(String(copy.pattern), 'u'), false)) delete copy.pattern;
  for (const [flag, bound] of EXCLUSIVE_BOUNDS) {
    if (copy[flag] === true && bound in copy) copy[flag] = copy[bound];
    else if (typeof copy[flag] === 'boolean') delete copy[flag];
  }
  return copy;
}

export function portable(root: JsonSchema, role: 'input' | 'output'): JsonSchema {
  const isInput = role === 'input';
  let references = 0;

  /** `within` are the schemas that are being written out around this one. */
  function rewrite(schema: unknown, within: readonly unknown[]): JsonSchema {
    if (!isRecord(schema)) return {};
    const inner = (child: unknown) => rewrite(child, [...within, schema]);
    const copy = plainPartOf(schema, isInput ? [...PLAIN_KEYWORDS, ...INPUT_KEYWORDS] : PLAIN_KEYWORDS);

    const properties = Object.entries(fieldsOf(schema.properties));
    const flagged = properties.filter(([, child]) => isRecord(child) && child.required === true);
    const required = [...new Set([...listOf(schema.required), ...flagged.map(([name]) => name)])];
    if (schema.properties) {
      const allowed = properties.filter(([, child]) => child !== false);
      copy.properties = Object.fromEntries(allowed.map(([name, child]) => [name, inner(child)]));
    }
    if (required.length > 0) copy.required = required;
    const { additionalProperties: others } = schema;
    if (others !== undefined && !schema.patternProperties)
      copy.additionalProperties = isRecord(others) ? inner(others) : others;

    const places = listOf(schema.prefixItems ?? schema.items).map(inner);
    if (places.length > 0) {
      copy.description =
        `${copy.description ?? ''} Its first items, in order: ${JSON.stringify(places)}`.trim();
      copy.items = {};
    } else if (schema.items !== undefined || [copy.type].flat().includes('array')) {
      copy.items = inner(schema.items);
    }

    const target = typeof schema.$ref === 'string' ? referent(root, schema.$ref) : undefined;
    const isEndless =
      target === schema || within.includes(target) || (target && ++references > MOST_REFERENCES);
    const parts = listOf(schema.allOf).map(inner);
    for (const keyword of ['anyOf', 'oneOf'].filter((name) => schema[name])) {
      copy[isInput ? keyword : 'anyOf'] = listOf(schema[keyword]).map(inner);
    }
    if (isInput) {
      for (const keyword of CONDITIONS.filter((name) => isRecord(schema[name])))
        copy[keyword] = inner(schema[keyword]);
    }
    const referred = isEndless ? rewrite({ type: (target as JsonSchema).type }, []) : inner(target);
    const isBareReference = parts.length === 0 && Object.keys(copy).every((key) => ANNOTATIONS.includes(key));
    if (isBareReference) return { ...referred, ...copy };
    const allOf = [...parts, referred].filter((part) => Object.keys(part).length > 0);
    return allOf.length > 0 ? { ...copy, allOf } : copy;
  }

  return JSON.parse(JSON.stringify(rewrite(root, []))) as JsonSchema;
}
