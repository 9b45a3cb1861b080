import { fieldsOf, isRecord, listOf, type JsonSchema } from '../../base/json';
import { referent } from '../../base/json-pointer';

const PLAIN_TYPES = ['string', 'number', 'boolean', 'null'];
/** References that each repeat the one before describe a type far larger than the schema. */
const MAX_SCHEMAS = 5000;
const MAX_DEPTH = 24;

const isLiteral = (value: unknown) =>
  value === null || ['string', 'number', 'boolean'].includes(typeof value);

function union(types: string[]): string {
  const distinct = [...new Set(types)];
  return distinct.length === 0 || distinct.includes('any') ? 'any' : distinct.join(' | ');
}

function commentFor(schema: unknown): string {
  if (!isRecord(schema)) return '';
  const lines = [schema.description ?? schema.title].filter((line) => typeof line === 'string');
  if (schema.default !== undefined) lines.push(`@default ${JSON.stringify(schema.default)}`);
  if (schema.deprecated === true) lines.push('@deprecated');
  return lines.length > 0 ? `/** ${lines.join('\n').replaceAll('*/', '*\\/')} */\n` : '';
}

class TypeWriter {
  private room = MAX_SCHEMAS;

  constructor(private readonly root: JsonSchema) {}

  /** @param within the schemas being written: one that refers to itself is `any` the second time */
  typeOf(given: unknown, within: JsonSchema[]): string {
    const schema = this.enter(given, within);
    if (!schema) return 'any';
    const inner = [...within, schema];
    const values = 'const' in schema ? [schema.const] : listOf(schema.enum);
    if (values.length > 0 && values.every(isLiteral)) return union(values.map((one) => JSON.stringify(one)));
    const names = [schema.type ?? (schema.properties ? 'object' : [])].flat();
    if (names.length === 0 && schema.allOf) {
      const parts = listOf(schema.allOf).map((part) => `(${this.typeOf(part, inner)})`);
      return parts.filter((part) => part !== '(any)').join(' & ') || 'any';
    }
    if (names.length === 0) {
      return union(listOf(schema.anyOf ?? schema.oneOf).map((branch) => this.typeOf(branch, inner)));
    }
    if (schema.nullable === true) names.push('null');
    return union(
      names.map((name) => {
        if (name === 'object') return this.objectOf(schema, inner);
        if (name === 'array') return this.arrayOf(schema, inner);
        return name === 'integer' ? 'number' : (PLAIN_TYPES.find((plain) => plain === name) ?? 'any');
      }),
    );
  }

  private enter(schema: unknown, within: JsonSchema[]): JsonSchema | undefined {
    if (!isRecord(schema) || within.includes(schema) || within.length > MAX_DEPTH || this.room-- < 0) return;
    if (typeof schema.$ref !== 'string') return schema;
    return this.enter(referent(this.root, schema.$ref), [...within, schema]);
  }

  private arrayOf(schema: JsonSchema, within: JsonSchema[]): string {
    const leading = listOf(schema.prefixItems ?? schema.items).map((item) => this.typeOf(item, within));
    if (leading.length > 0) return `[${leading.join(', ')}, ...any[]]`;
    const item = this.typeOf(schema.items, within);
    return /^\w+$/.test(item) ? `${item}[]` : `(${item})[]`;
  }

  /** A schema and those that add to it, each with whether it always applies. */
  private partsOf(given: unknown, always: boolean, within: JsonSchema[]): [JsonSchema, boolean][] {
    const schema = this.enter(given, within);
    if (!schema) return [];
    const inner = [...within, schema];
    const branches = [...listOf(schema.anyOf), ...listOf(schema.oneOf), schema.then, schema.else];
    return [
      [schema, always],
      ...listOf(schema.allOf).flatMap((part) => this.partsOf(part, always, inner)),
      ...branches.flatMap((branch) => this.partsOf(branch, false, inner)),
    ];
  }

  private objectOf(schema: JsonSchema, within: JsonSchema[]): string {
    const parts = this.partsOf(schema, true, within.slice(0, -1));
    const required = new Set(parts.flatMap(([part, always]) => (always ? listOf(part.required) : [])));
    const properties = new Map<string, unknown[]>();
    const certain = new Set<string>();
    for (const [part, always] of parts) {
      for (const [name, property] of Object.entries(fieldsOf(part.properties))) {
        if (certain.has(name)) continue;
        properties.set(name, always ? [property] : [...(properties.get(name) ?? []), property]);
        if (!always) continue;
        certain.add(name);
        if (isRecord(property) && (property.default !== undefined || property.required === true)) {
          required.add(name);
        }
      }
    }
    if (properties.size === 0) return `Record<string, ${this.typeOf(schema.additionalProperties, within)}>`;
    const members = [...properties].map(([name, forms]) => {
      const key = /^[a-z_$][\w$]*$/i.test(name) ? name : JSON.stringify(name);
      const type = union(forms.map((form) => this.typeOf(form, within)));
      return `${commentFor(forms[0])}${key}${required.has(name) ? '' : '?'}: ${type};`;
    });
    if (schema.additionalProperties || schema.patternProperties) members.push('[name: string]: any;');
    return `{\n${indented(members.join('\n'))}\n}`;
  }
}

export function indented(text: string): string {
  return text.replace(/^/gm, '  ');
}

/** The TypeScript type of what a script receives: a property with a default is always there. */
export function typeOfSchema(schema: unknown): string {
  return isRecord(schema) ? new TypeWriter(schema).typeOf(schema, []) : 'any';
}
