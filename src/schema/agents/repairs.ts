// Undoes what clients and models do to an input. It changes only what the schema would refuse.
import { tryOr } from '../../base/errors';
import { roundedNumbersIn } from '../../base/exact-numbers';
import { isRecord, type JsonSchema } from '../../base/json';
import { LIMITS } from '../../base/limits';
import type { PropertyNames } from './property-names';
import { Alternatives } from './alternatives';

const MAY_BE_JSON = /^\s*(?:[-\d[{]|(?:true|false|null)\s*$)/;

/** The value that a text spells in JSON. Undefined where it spells none, or a number would lose digits. */
export function decoded(text: string): unknown {
  const value = tryOr(() => JSON.parse(text) as unknown, undefined);
  return value === undefined || roundedNumbersIn(text).length > 0 ? undefined : value;
}

const mayNeedRepair = (value: unknown) =>
  typeof value === 'object' || (typeof value === 'string' && MAY_BE_JSON.test(value));

/** Decodes JSON that came as text where no string is allowed, and drops a `null` that stands for "not given". */
export function repairerFor(root: JsonSchema, names: PropertyNames): (input: unknown) => unknown {
  const alternatives = new Alternatives(root, names);
  const allows = (schema: unknown, value: unknown) => alternatives.of(schema, value).length > 0;

  /** Gives undefined for a field that counts as absent. */
  function repair(sent: unknown, schema: unknown, depth: number, isOptional?: () => boolean): unknown {
    if (schema === undefined || depth > LIMITS.valueDepth) return sent;
    const value = typeof sent === 'string' && !allows(schema, sent) ? decoded(sent) : sent;
    if (value === undefined) return sent;
    const ways = alternatives.of(schema, value);
    // What stays wrong is reported as it was sent.
    if (ways.length === 0) return value === null && isOptional?.() ? undefined : sent;
    const inner = (item: unknown, key: string | number, isOptional?: () => boolean) =>
      mayNeedRepair(item) ? repair(item, alternatives.childOf(ways, key), depth + 1, isOptional) : item;
    if (Array.isArray(value)) return value.map((item, at) => inner(item, at));
    if (!isRecord(value)) return value;
    const fields = Object.entries(value).map(([key, item]) => [
      key,
      inner(item, key, () => alternatives.isOptional(ways, key)),
    ]);
    return Object.fromEntries(fields.filter(([, item]) => item !== undefined));
  }

  return (input) =>
    isRecord(input) && !Object.values(input).some(mayNeedRepair) ? input : repair(input, root, 0);
}
