import type * as t from '@babel/types';
import { methodsOf, type MutationTracker } from './mutation';
import type { SyntaxIndex } from './syntax-index';
import { isMember, keyName, memberName } from './nodes';
import { computed, emptyContainer, isContainer, primitive, unsettle } from './value';
import type { ClassValue, Container, Frame, Value } from './value';

/** What building a container needs of the evaluator. */
interface Evaluator {
  index: SyntaxIndex;
  mutations: MutationTracker;
  evaluate(node: t.Node, frame: Frame): Value;
}

const MAX_FIELDS = 50_000;
const MAX_ANCESTORS = 20;

export function nameOfKey(
  evaluator: Evaluator,
  key: t.Node,
  isComputed: boolean,
  frame: Frame,
): string | undefined {
  if (!isComputed) return keyName(key);
  const value = evaluator.evaluate(key, frame);
  return value.kind === 'primitive' ? String(value.value) : undefined;
}

export function buildArray(evaluator: Evaluator, node: t.ArrayExpression, frame: Frame): Container {
  const array = emptyContainer('array', node);
  const add = (value: Value) => array.fields.set(String(array.fields.size), { key: value.node, value });
  for (const element of node.elements) {
    if (element?.type !== 'SpreadElement') {
      add(element ? evaluator.evaluate(element, frame) : primitive(node, undefined));
      continue;
    }
    const spread = evaluator.evaluate(element.argument, frame);
    if (spread.kind !== 'array' || spread.open || array.fields.size > MAX_FIELDS)
      return { ...array, open: true };
    for (const field of spread.fields.values()) add(field.value);
  }
  return array;
}

export function buildObject(evaluator: Evaluator, node: t.ObjectExpression, frame: Frame): Container {
  const object = emptyContainer('object', node);
  const methods = methodsOf(node);
  for (const property of node.properties) {
    if (property.type === 'SpreadElement') {
      const spread = evaluator.evaluate(property.argument, frame);
      if (!isContainer(spread) || spread.open) unsettle(object);
      for (const [name, field] of isContainer(spread) ? spread.fields : []) {
        object.fields.set(name, { ...field });
      }
      continue;
    }
    const name = nameOfKey(evaluator, property.key, property.computed, frame);
    const value = evaluator.evaluate(property.type === 'ObjectMethod' ? property : property.value, frame);
    if (name === undefined || name === '__proto__') unsettle(object);
    else object.fields.set(name, { key: property.key, value });
  }
  for (const { value } of object.fields.values()) {
    if (value.kind === 'function' && !methods.includes(value.node)) methods.push(value.node);
  }
  evaluator.mutations.followSelf(methods, object);
  return object;
}

/** A class and those it extends, the base first; `whole` unless one of them lies outside the file. */
function lineageOf(evaluator: Evaluator, made: ClassValue): { classes: ClassValue[]; whole: boolean } {
  const classes = [made];
  for (let last = made; last.node.superClass; last = classes[0]!) {
    const base = evaluator.evaluate(last.node.superClass, last.frame);
    if (base.kind !== 'class' || classes.length > MAX_ANCESTORS) return { classes, whole: false };
    classes.unshift(base);
  }
  return { classes, whole: true };
}

/** The `this.name = value` statements that every run of a constructor reaches. */
function assignmentsIn(evaluator: Evaluator, constructor: t.ClassMethod): t.AssignmentExpression[] {
  if (evaluator.index.returnsOf(constructor).length > 0) return [];
  return constructor.body.body
    .map((statement) => (statement.type === 'ExpressionStatement' ? statement.expression : statement))
    .filter((node) => node.type === 'AssignmentExpression')
    .filter(
      ({ operator, left }) => operator === '=' && isMember(left) && left.object.type === 'ThisExpression',
    );
}

/** What `new` makes of a class. Nothing that depends on the constructor's arguments is known. */
export function buildInstance(evaluator: Evaluator, made: ClassValue): Container {
  const { classes, whole } = lineageOf(evaluator, made);
  const self = { ...emptyContainer('object', made.node), open: !whole };
  const own = new Set<string>();
  const members: t.Node[] = [];
  for (const { node, frame } of classes) {
    // An initialiser runs among others that may change `this`, so only arrow functions get to see it.
    const initialise = (key: t.Node, name: string, value: t.Node | null | undefined, owner?: t.Function) => {
      const seen = value?.type === 'ArrowFunctionExpression' ? self : undefined;
      const inner: Frame = { owner, outer: frame, self: seen, values: new Map() };
      self.fields.set(name, { key, value: value ? evaluator.evaluate(value, inner) : computed(key) });
      own.add(name);
    };
    let constructor: t.ClassMethod | undefined;
    for (const member of node.body.body) {
      if (!('key' in member) || member.static || member.type === 'TSDeclareMethod') continue;
      members.push(member);
      const name = nameOfKey(evaluator, member.key, 'computed' in member && !!member.computed, frame);
      if (name === undefined) self.open = true;
      else if (member.type === 'ClassMethod' && member.kind === 'constructor') constructor = member;
      else if (!('body' in member)) initialise(member.key, name, member.value);
      else if (!own.has(name))
        self.fields.set(name, { key: member.key, value: evaluator.evaluate(member, frame) });
    }
    for (const { left, right } of constructor ? assignmentsIn(evaluator, constructor) : []) {
      const name = isMember(left) ? memberName(left) : undefined;
      if (name === undefined) continue;
      evaluator.mutations.acceptInitialiser(left);
      initialise(left, name, right, constructor);
    }
  }
  evaluator.mutations.followSelf(members, self);
  return self;
}
