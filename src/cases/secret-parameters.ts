import { isRecord, type JsonSchema } from '../base/json';
import { isSecretParameter } from '../protocol/panel';
import { SECRET_MASK } from '../sandbox/activity';
import { subschemasOf } from '../schema/subschemas';

function secretNamesIn(schema: JsonSchema): Set<string> {
  const definitionOf = ({ $ref }: JsonSchema) =>
    String($ref)
      .split('/')
      .slice(1)
      .reduce<JsonSchema>((at, key) => (isRecord(at[key]) ? at[key] : {}), schema);
  const properties = [...subschemasOf(schema)].flatMap(({ properties }) =>
    Object.entries(isRecord(properties) ? properties : {}),
  );
  const secret = properties.filter(
    ([name, own]) => isRecord(own) && isSecretParameter(name, { ...definitionOf(own), ...own }),
  );
  return new Set(secret.map(([name]) => name));
}

/** The values of the parameters that their schema or their name marks as secret, at any depth. */
export function secretsIn(params: unknown, schema: JsonSchema = {}): string[] {
  const names = secretNamesIn(schema);
  const collect = (value: unknown, isSecret: boolean): string[] => {
    if (typeof value !== 'object' || value === null)
      return isSecret && ['string', 'number'].includes(typeof value) ? [String(value)] : [];
    return Object.entries(value).flatMap(([name, item]) =>
      collect(item, isSecret || names.has(name) || isSecretParameter(name)),
    );
  };
  return collect(params, false).filter(Boolean);
}

/** Stored parameters without the values that were masked, which must not be sent as they are. */
export function withoutMasked(value: unknown): unknown {
  const isKept = (item: unknown) => typeof item !== 'string' || !item.includes(SECRET_MASK);
  if (Array.isArray(value)) return value.filter(isKept).map(withoutMasked);
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter(([, item]) => isKept(item));
  return Object.fromEntries(kept.map(([name, item]) => [name, withoutMasked(item)]));
}
