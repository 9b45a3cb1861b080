// The conditions at a schema's root in words, since models' APIs refuse them as keywords there.
import { fieldsOf, isRecord, listOf, type JsonSchema } from '../../base/json';

export const branchesOf = (value: unknown): JsonSchema[] => listOf(value).filter(isRecord);

export function propertiesOf(schema: JsonSchema): [string, JsonSchema][] {
  return Object.entries(fieldsOf(schema.properties) as Record<string, JsonSchema>);
}

/** The only values that a property may have, where its schema lists them. */
export function choicesOf(schema: JsonSchema): unknown[] | undefined {
  return 'const' in schema ? [schema.const] : (schema.enum as unknown[] | undefined);
}

function claimAbout(name: string, schema: JsonSchema): string[] {
  const choices = choicesOf(schema)?.map((choice) => JSON.stringify(choice));
  if (choices) return [`${name} is ${choices.join(' or ')}`];
  const { description: _description, title: _title, default: _default, ...rules } = schema;
  return Object.keys(rules).some((keyword) => keyword !== 'type')
    ? [`${name} fits ${JSON.stringify(rules)}`]
    : [];
}

function inWords(schema: JsonSchema): string {
  const fixed = propertiesOf(schema).filter(([, property]) => choicesOf(property));
  const given = listOf(schema.required).filter((name) => !fixed.some(([other]) => other === name));
  const claims = [
    ...propertiesOf(schema).flatMap(([name, property]) => claimAbout(name, property)),
    ...(given.length > 0 ? [`${given.join(', ')} ${given.length > 1 ? 'are' : 'is'} given`] : []),
    ...branchesOf(schema.allOf).map(inWords),
    ...ownConditions(schema).map((condition) => `(${condition})`),
  ];
  return claims.join(' and ') || 'anything goes';
}

function ownConditions(schema: JsonSchema): string[] {
  const part = (keyword: string) => (isRecord(schema[keyword]) ? inWords(schema[keyword]) : undefined);
  const choice = (keyword: string, lead: string) =>
    schema[keyword]
      ? `${lead} of these holds: ${branchesOf(schema[keyword]).map(inWords).join('; ')}`
      : undefined;
  const [test, then, otherwise, never] = ['if', 'then', 'else', 'not'].map(part);
  return [
    choice('oneOf', 'exactly one'),
    choice('anyOf', 'at least one'),
    test && then && `if ${test}, then ${then}`,
    test && otherwise && `unless ${test}, ${otherwise}`,
    never && `it is not so that ${never}`,
    choicesOf(schema) && `the whole input is one of ${JSON.stringify(choicesOf(schema))}`,
  ].filter((condition) => condition !== undefined);
}

/** One sentence for each condition that the input must meet. */
export function conditionsOf(schema: JsonSchema): string[] {
  const own = ownConditions(schema).map((text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`);
  return [...own, ...branchesOf(schema.allOf).flatMap(conditionsOf)];
}

/** The same for properties that call for others, which each draft spells differently. */
export function dependenciesOf(
  { dependencies, dependentRequired }: JsonSchema,
  shown: (name: string) => string,
): string[] {
  return [dependencies, dependentRequired]
    .flatMap((named) => Object.entries(fieldsOf(named)))
    .filter(([, others]) => listOf(others).length > 0)
    .map(
      ([name, others]) =>
        `If ${shown(name)} is given, then so must be ${(others as string[]).map(shown).join(', ')}.`,
    );
}
