import type * as t from '@babel/types';
import { kindOf } from '../kinds';
import { fieldOf, isAbsent, stringIn, type Container, type Value } from '../syntax/value';
import type { RuleContext } from './rule-context';

/** Where the script's name is written, or else the object that would hold it. */
export function nameValueIn(naming: Value, name: string): Value {
  return [fieldOf(naming, 'id'), fieldOf(naming, 'name')].find((value) => stringIn(value) === name) ?? naming;
}

export function checkFieldType(
  { report }: RuleContext,
  owner: Container,
  name: string,
  type: 'string' | 'boolean',
): void {
  const value = fieldOf(owner, name);
  if (value.kind === 'computed' || isAbsent(value)) return;
  if (value.kind === 'primitive' && typeof value.value === type) return;
  const message = `${name} must be ${type === 'string' ? 'a string' : 'true or false'}.`;
  report({ code: 'invalid-meta', at: value.node, message });
}

/** `holder` is marked where the field is missing. */
export function checkDescription({ report, script }: RuleContext, owner: Container, holder: t.Node): void {
  const value = fieldOf(owner, 'description');
  if (!isAbsent(value) && stringIn(value)?.trim() !== '') return;
  const reader = kindOf(script).forAgents ? 'an agent' : 'a user';
  const message = `The ${script.kind} has no description, so ${reader} cannot tell when to use it.`;
  report({ code: 'missing-description', at: isAbsent(value) ? holder : value.node, message });
}
