// What a schema may allow for a value, without running a validator. It errs only towards allowing more.
import { tryOr } from '../../base/errors';
import { fieldsOf, isRecord, jsonTypeOf, listOf, type JsonSchema } from '../../base/json';
import { referent } from '../../base/json-pointer';
import { subschemasOf } from '../subschemas';
import { choicesOf, propertiesOf } from './conditions';
import type { PropertyNames } from './property-names';

/** One way through a schema's branches: the schemas that must then all hold. */
export type Alternative = JsonSchema[];

const ANYTHING: Alternative[] = [[]];
const MOST_ALTERNATIVES = 256;
const MOST_STEPS = 2000;

function allowsTypeOf(schema: JsonSchema, value: unknown): boolean {
  const type = jsonTypeOf(value);
  if (choicesOf(schema)?.some((choice) => jsonTypeOf(choice) === type) === false) return false;
  if (schema.type === undefined || (value === null && schema.nullable === true)) return true;
  return [schema.type].flat().some((name) => (name === 'integer' ? 'number' : name) === type);
}

const hasOnly = (schema: JsonSchema, keywords: string[]) =>
  Object.keys(schema).every((keyword) => keywords.includes(keyword));

export class Alternatives {
  /** The properties that may be filled in, and so need not be sent. */
  private readonly defaulted: Set<string>;

  constructor(
    private readonly root: JsonSchema,
    private readonly names: PropertyNames,
  ) {
    const properties = [...subschemasOf(root)].flatMap(propertiesOf);
    const defaulted = properties.filter(([, property]) => 'default' in fieldsOf(property));
    this.defaulted = new Set(defaulted.map(([name]) => name));
  }

  /** The alternatives that a value of this type may fit. An object's fields also rule out branches. */
  of(start: unknown, value: unknown): Alternative[] {
    let steps = 0;
    const read = (schema: unknown, within: unknown[]): Alternative[] => {
      if (schema === false) return [];
      if (!isRecord(schema) || within.includes(schema) || ++steps > MOST_STEPS) return ANYTHING;
      if (!allowsTypeOf(schema, value)) return [];
      const inner = (part: unknown) => read(part, [...within, schema]);
      const choices = [schema.anyOf, schema.oneOf, schema.if !== undefined && this.outcomesOf(schema, value)];
      const factors = [
        ...listOf(schema.allOf).map(inner),
        ...(schema.$ref ? [inner(referent(this.root, schema.$ref))] : []),
        ...choices.filter(Array.isArray).map((branches) => this.likeliest(branches.flatMap(inner), value)),
      ];
      return factors.reduce(
        (all, factor) =>
          all.length * factor.length > MOST_ALTERNATIVES
            ? all
            : all.flatMap((alternative) => factor.map((more) => [...new Set([...alternative, ...more])])),
        [[schema]],
      );
    };
    return read(start, []);
  }

  /** The schema of one field or item of a value that has these alternatives. */
  childOf(alternatives: Alternative[], key: string | number): unknown {
    const inner = (part: JsonSchema) =>
      typeof key === 'number' ? this.item(part, key) : this.field(part, key);
    const branches = alternatives.map((alternative) =>
      [...new Set(alternative.flatMap(inner))].filter((one) => one !== undefined),
    );
    const distinct = branches.filter(
      (branch, at) =>
        at ===
        branches.findIndex(
          (one) => one.length === branch.length && one.every((part, index) => part === branch[index]),
        ),
    );
    const joined = distinct.map((allOf) => (allOf.length > 1 ? { allOf } : allOf[0]));
    return joined.length > 1 ? { anyOf: joined } : joined[0];
  }

  /** Whether the field is declared, and may be left out. */
  isOptional(alternatives: Alternative[], key: string): boolean {
    const name = this.names.originalName(key);
    const declares = ({ properties }: JsonSchema) => Object.hasOwn(fieldsOf(properties), name);
    const requires = ({ properties, required }: JsonSchema) =>
      listOf(required).includes(name) || fieldsOf(fieldsOf(properties)[name]).required === true;
    return (
      alternatives.some((alternative) => alternative.some(declares)) &&
      (this.defaulted.has(name) || alternatives.some((alternative) => !alternative.some(requires)))
    );
  }

  private field({ properties, patternProperties, additionalProperties }: JsonSchema, key: string): unknown {
    const [declared, name] = [fieldsOf(properties), this.names.originalName(key)];
    if (Object.hasOwn(declared, name)) return declared[name];
    // A pattern may be slow, so none is run here.
    const matching = Object.values(fieldsOf(patternProperties));
    return matching.length > 0 ? { anyOf: [...matching, additionalProperties] } : additionalProperties;
  }

  private item({ prefixItems, items, additionalItems }: JsonSchema, at: number): unknown {
    if (Array.isArray(items)) return items[at] ?? additionalItems;
    if (at >= listOf(prefixItems).length) return items;
    return String(this.root.$schema).includes('2020-12') ? listOf(prefixItems)[at] : undefined;
  }

  private sent(value: Record<string, unknown>, name: string): unknown {
    const key = [name, this.names.safeName(name)].find((one) => Object.hasOwn(value, one));
    return key === undefined ? undefined : value[key];
  }

  /** Without those that the object cannot fit, however it is repaired. If that is all of them, they all stay. */
  private likeliest(alternatives: Alternative[], value: unknown): Alternative[] {
    if (!isRecord(value)) return alternatives;
    const left = alternatives.filter(
      (alternative) => !alternative.some((part) => this.rulesOut(part, value)),
    );
    return left.length > 0 ? left : alternatives;
  }

  private rulesOut(schema: JsonSchema, value: Record<string, unknown>): boolean {
    const isMissing = (name: string) => this.sent(value, name) === undefined && !this.defaulted.has(name);
    const differs = ([name, property]: [string, JsonSchema]) => {
      const [sent, choices] = [this.sent(value, name), choicesOf(fieldsOf(property))];
      if (!choices || sent === undefined) return false;
      const meant = typeof sent === 'string' ? tryOr(() => JSON.parse(sent) as unknown, sent) : sent;
      return typeof meant !== 'object' && !choices.includes(sent) && !choices.includes(meant);
    };
    return (listOf(schema.required) as string[]).some(isMissing) || propertiesOf(schema).some(differs);
  }

  /** The branches of an `if`. Only a test for given or listed values is decided here. */
  private outcomesOf({ if: test, then, else: otherwise }: JsonSchema, value: unknown): unknown[] {
    if (!isRecord(test) || !isRecord(value)) return [then, otherwise];
    if (this.rulesOut(test, value)) return [otherwise];
    const holds =
      hasOnly(test, ['properties', 'required']) &&
      (listOf(test.required) as string[]).every((name) => (this.sent(value, name) ?? null) !== null) &&
      propertiesOf(test).every(
        ([name, property]) =>
          Object.keys(property).length === 1 && choicesOf(property)?.includes(this.sent(value, name)),
      );
    return holds ? [then] : [then, otherwise];
  }
}
