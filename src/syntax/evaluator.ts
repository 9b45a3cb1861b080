import type * as t from '@babel/types';
import { buildArray, buildInstance, buildObject, nameOfKey } from './containers';
import { MutationTracker } from './mutation';
import {
  dottedName,
  isCall,
  isFunction,
  isMember,
  memberName,
  parametersOf,
  unwrap,
  withoutDefault,
  type CallNode,
} from './nodes';
import { applyBinary, applyGlobal, applyMethod, applyUnary, concatenate, numberValue } from './operations';
import type { Binding, SyntaxIndex } from './syntax-index';
import {
  computed,
  fieldOf,
  isUndefined,
  primitive,
  type Frame,
  type FunctionValue,
  type Value,
} from './value';

const MAX_STEPS = 500_000;
const MAX_CALL_DEPTH = 16;

/** Works out values from syntax alone. Whatever it cannot be sure of is `computed`. */
export class Evaluator {
  readonly mutations: MutationTracker;
  private readonly top: Frame = { values: new Map() };
  private steps = 0;
  private callDepth = 0;

  constructor(readonly index: SyntaxIndex) {
    this.mutations = new MutationTracker(index);
  }

  evaluate(wrapped: t.Node, frame: Frame = this.top): Value {
    const node = unwrap(wrapped);
    if (++this.steps > MAX_STEPS) return computed(node);
    if (isFunction(node)) {
      const isAccessor = 'kind' in node && node.kind !== 'method';
      return isAccessor ? computed(node) : { kind: 'function', node, frame };
    }
    if (isCall(node)) return this.evaluateCall(node, frame);
    if (isMember(node)) {
      const name = nameOfKey(this, node.property, node.computed, frame);
      const value = name === undefined ? undefined : fieldOf(this.evaluate(node.object, frame), name);
      return !value || value.kind === 'computed' ? computed(node, frame) : value;
    }
    switch (node.type) {
      case 'StringLiteral':
      case 'BooleanLiteral':
        return primitive(node, node.value);
      case 'NumericLiteral':
        return numberValue(node, node.value);
      case 'NullLiteral':
        return primitive(node, null);
      case 'TemplateLiteral':
        return this.evaluateTemplate(node, frame);
      case 'BinaryExpression':
        return applyBinary(node, this.evaluate(node.left, frame), this.evaluate(node.right, frame));
      case 'UnaryExpression':
        return applyUnary(node, this.evaluate(node.argument, frame));
      case 'ArrayExpression':
        return buildArray(this, node, frame);
      case 'ObjectExpression':
        return buildObject(this, node, frame);
      case 'ClassDeclaration':
      case 'ClassExpression':
        return { kind: 'class', node, frame };
      case 'NewExpression': {
        const made = this.evaluate(node.callee, frame);
        return made.kind === 'class'
          ? this.nested(node, () => buildInstance(this, made))
          : computed(node, frame);
      }
      case 'ThisExpression':
        return frame.self ?? computed(node);
      case 'Identifier': {
        const binding = this.index.bindingOf(node);
        if (binding) return this.valueOf(binding, frame);
        return node.name === 'undefined' ? primitive(node, undefined) : computed(node);
      }
      default:
        return computed(node);
    }
  }

  valueOf(binding: Binding, from: Frame = this.top): Value {
    const owner = isFunction(binding.scope) ? binding.scope : this.index.functionAround(binding.scope);
    let frame: Frame | undefined = from;
    while (frame && frame.owner !== owner) frame = frame.outer;
    if (frame && !owner) frame = this.top;
    if (!frame || this.index.isReassigned(binding)) return computed(binding.id);
    const known = frame.values.get(binding);
    if (known) return known;
    // Stands in while a definition refers to itself.
    frame.values.set(binding, computed(binding.id));
    const value = this.initialValue(binding, frame);
    this.mutations.followBinding(binding, value);
    frame.values.set(binding, value);
    return value;
  }

  /** What a function returns, where it has a single `return` that every call reaches. */
  resultOf({ node, frame: outer }: FunctionValue, self?: Value, args: Value[] | undefined = []): Value {
    const isArrow = node.type === 'ArrowFunctionExpression';
    const frame: Frame = { owner: node, outer, self: isArrow ? outer.self : self, values: new Map(), args };
    let result: t.Node | null | undefined = node.body;
    if (node.body.type === 'BlockStatement') {
      const [only, another] = this.index.returnsOf(node);
      if (another || node.generator || (only && !node.body.body.includes(only))) return computed(node);
      result = only?.argument;
    }
    return result ? this.nested(node, () => this.evaluate(result, frame)) : primitive(node, undefined);
  }

  private nested(node: t.Node, evaluate: () => Value): Value {
    this.callDepth++;
    const value = this.callDepth > MAX_CALL_DEPTH ? computed(node) : evaluate();
    this.callDepth--;
    return value;
  }

  private initialValue({ id, declaration, scope }: Binding, frame: Frame): Value {
    if (declaration.type === 'VariableDeclarator') {
      // A `var` inside an `if` or a loop may never get its value.
      const holder = this.index.closest(
        declaration,
        ({ type }) => !/^(?:Variable|ExportNamed)Decl/.test(type),
      );
      const isReached = holder === scope || (isFunction(scope) && holder === scope.body);
      if (!declaration.init || !isReached) return computed(id);
      return this.destructure(declaration.id, id, this.evaluate(declaration.init, frame));
    }
    if ('id' in declaration && declaration.id === id) return this.evaluate(declaration, frame);
    if (!isFunction(declaration) || !frame.args) return computed(id);
    const parameters = parametersOf(declaration);
    const position = parameters.map(withoutDefault).indexOf(id);
    const parameter = parameters[position];
    if (!parameter) return computed(id);
    const given = frame.args[position] ?? primitive(id, undefined);
    return parameter.type === 'AssignmentPattern' && isUndefined(given)
      ? this.evaluate(parameter.right, frame)
      : given;
  }

  private destructure(pattern: t.Node, id: t.Identifier, value: Value): Value {
    if (pattern === id) return value;
    for (const part of pattern.type === 'ObjectPattern' ? pattern.properties : []) {
      const name =
        part.type === 'ObjectProperty' && part.value === id && !part.computed && dottedName(part.key);
      if (name) return fieldOf(value, name);
    }
    return computed(id);
  }

  private evaluateTemplate(node: t.TemplateLiteral, frame: Frame): Value {
    const parts = node.quasis.flatMap((quasi, position) => {
      const [text, expression] = [primitive(quasi, quasi.value.cooked), node.expressions[position]];
      return expression ? [text, this.evaluate(expression, frame)] : [text];
    });
    return concatenate(node, parts);
  }

  private evaluateCall(node: CallNode, frame: Frame): Value {
    if (node.arguments.some(({ type }) => type === 'SpreadElement')) return computed(node);
    const callee = unwrap(node.callee);
    const args = node.arguments.map((argument) => this.evaluate(argument, frame));
    if (!isMember(callee))
      return this.callResult(this.evaluate(callee, frame), undefined, args) ?? computed(node, frame);
    const isGlobal = callee.object.type === 'Identifier' && !this.index.bindingOf(callee.object);
    if (isGlobal) return applyGlobal(node, dottedName(callee), args) ?? computed(node);
    const [owner, name] = [this.evaluate(callee.object, frame), memberName(callee)];
    if (name === undefined) return computed(node);
    return (
      applyMethod(node, owner, name, args) ??
      this.callResult(fieldOf(owner, name), owner, args) ??
      computed(node, frame)
    );
  }

  private callResult(callee: Value, self: Value | undefined, args: Value[]): Value | undefined {
    return callee.kind === 'function' && !callee.node.async ? this.resultOf(callee, self, args) : undefined;
  }
}
