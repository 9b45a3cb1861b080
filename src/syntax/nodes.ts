import type * as t from '@babel/types';

export type Member = t.MemberExpression | t.OptionalMemberExpression;
export type CallNode = t.CallExpression | t.OptionalCallExpression;
type Wrapper = t.TSAsExpression | t.TSSatisfiesExpression | t.TSNonNullExpression | t.TSTypeAssertion;

const WRAPPERS = new Set([
  'TSAsExpression',
  'TSSatisfiesExpression',
  'TSNonNullExpression',
  'TSTypeAssertion',
]);
const FUNCTIONS = new Set([
  ...['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression'],
  ...['ObjectMethod', 'ClassMethod', 'ClassPrivateMethod'],
]);

export function isFunction(node: t.Node): node is t.Function {
  return FUNCTIONS.has(node.type);
}

export function isMember(node: t.Node | undefined): node is Member {
  return node?.type === 'MemberExpression' || node?.type === 'OptionalMemberExpression';
}

export function isCall(node: t.Node | undefined): node is CallNode {
  return node?.type === 'CallExpression' || node?.type === 'OptionalCallExpression';
}

/** TypeScript syntax around an expression that leaves its value as it is. */
export function isWrapper(node: t.Node | undefined): node is Wrapper {
  return !!node && WRAPPERS.has(node.type);
}

export function unwrap(node: t.Node): t.Node {
  return isWrapper(node) ? unwrap(node.expression) : node;
}

/** The name of a member or property, where it is spelt out. */
export function keyName(key: t.Node, computed?: boolean | null): string | undefined {
  if (key.type === 'Identifier') return computed ? undefined : key.name;
  if (key.type === 'PrivateName') return `#${key.id.name}`;
  return key.type === 'StringLiteral' || key.type === 'NumericLiteral' ? String(key.value) : undefined;
}

export function memberName(node: Member): string | undefined {
  return keyName(node.property, node.computed);
}

/** Such as `module.exports.run`, for an expression that is only names. */
export function dottedName(wrapped: t.Node): string | undefined {
  const node = unwrap(wrapped);
  if (node.type === 'Identifier') return node.name;
  if (!isMember(node)) return undefined;
  const [owner, name] = [dottedName(node.object), memberName(node)];
  return owner && name && `${owner}.${name}`;
}

/** The names that a declaration's or parameter's pattern introduces. */
export function namesIn(pattern: t.Node | null | undefined): t.Identifier[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern];
    case 'ObjectPattern':
      return pattern.properties.flatMap((part) => namesIn(part.type === 'RestElement' ? part : part.value));
    case 'ArrayPattern':
      return pattern.elements.flatMap(namesIn);
    case 'AssignmentPattern':
      return namesIn(pattern.left);
    case 'RestElement':
      return namesIn(pattern.argument);
    case 'TSParameterProperty':
      return namesIn(pattern.parameter);
    default:
      return [];
  }
}

export function parametersOf(fn: t.Function | undefined): t.Node[] {
  return fn?.params.filter((parameter) => dottedName(parameter) !== 'this') ?? [];
}

/** `a` for `a = 1`; any other pattern as it is. */
export const withoutDefault = (node: t.Node): t.Node =>
  node.type === 'AssignmentPattern' ? node.left : node;
