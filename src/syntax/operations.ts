import type * as t from '@babel/types';
import { LIMITS } from '../base/limits';
import { computed, emptyContainer, isContainer, primitive, toJson, UNKNOWN, type Value } from './value';

const ARITHMETIC: Record<string, (left: number, right: number) => number> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
  '**': (left, right) => left ** right,
};

export function numberValue(node: t.Node, value: number): Value {
  return Number.isFinite(value) ? primitive(node, value) : computed(node);
}

export function concatenate(node: t.Node, parts: Value[]): Value {
  let text = '';
  for (const part of parts) {
    if (part.kind !== 'primitive' || text.length > LIMITS.sourceBytes) return computed(node);
    text += String(part.value);
  }
  return primitive(node, text);
}

export function applyBinary(node: t.BinaryExpression, left: Value, right: Value): Value {
  if (left.kind !== 'primitive' || right.kind !== 'primitive') return computed(node);
  const operate = ARITHMETIC[node.operator];
  if (operate && typeof left.value === 'number' && typeof right.value === 'number') {
    return numberValue(node, operate(left.value, right.value));
  }
  const joinsText =
    node.operator === '+' && (typeof left.value === 'string' || typeof right.value === 'string');
  return joinsText ? concatenate(node, [left, right]) : computed(node);
}

export function applyUnary(node: t.UnaryExpression, operand: Value): Value {
  if (operand.kind !== 'primitive') return computed(node);
  if (node.operator === '!') return primitive(node, !operand.value);
  return node.operator === '-' && typeof operand.value === 'number'
    ? primitive(node, -operand.value)
    : computed(node);
}

/** `Object.freeze()` and `Object.keys()`. */
export function applyGlobal(node: t.Node, name: string | undefined, [argument]: Value[]): Value | undefined {
  if (name === 'Object.freeze') return argument;
  if (name !== 'Object.keys' || !isContainer(argument)) return undefined;
  const json = toJson(argument);
  if (json === UNKNOWN || Object.keys(json as object).length !== argument.fields.size) return undefined;
  const keys = emptyContainer('array', node);
  for (const [position, text] of Object.keys(json as object).entries()) {
    const { key } = argument.fields.get(text)!;
    keys.fields.set(String(position), { key, value: primitive(key, text) });
  }
  return keys;
}

/** `text.trim()` and `list.join()`, with which long descriptions are written. */
export function applyMethod(
  node: t.Node,
  owner: Value,
  name: string | undefined,
  args: Value[],
): Value | undefined {
  if (name === 'trim' && owner.kind === 'primitive' && typeof owner.value === 'string') {
    return primitive(node, owner.value.trim());
  }
  if (name !== 'join' || owner.kind !== 'array') return undefined;
  const [items, separator = ','] = [owner, ...args].map(toJson);
  if (!Array.isArray(items) || typeof separator !== 'string') return undefined;
  if (items.length * separator.length > LIMITS.sourceBytes) return undefined;
  return items.some((item) => typeof item === 'object') ? undefined : primitive(node, items.join(separator));
}
