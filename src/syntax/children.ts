import type * as t from '@babel/types';

const NOT_CODE = new Set([
  ...['loc', 'extra', 'typeAnnotation', 'returnType', 'typeParameters', 'typeArguments'],
  ...['superTypeParameters', 'implements'],
]);
const ONLY_TYPES = new Set([
  'TSInterfaceDeclaration',
  'TSTypeAliasDeclaration',
  'TSDeclareFunction',
  'TSDeclareMethod',
]);
const NAME_KEYS = new Set(['key', 'property', 'label', 'imported', 'exported', 'meta']);

export interface ChildVisitor {
  /** A child that is code. */
  code(child: t.Node, parent: t.Node): void;
  /** A child that is only a name, as `b` is in `a.b`. */
  name(child: t.Node, parent: t.Node): void;
}

function visitAll(children: (t.Node | null)[], parent: t.Node, visitor: ChildVisitor): void {
  for (const child of children) if (child) visitor.code(child, parent);
}

function visitAnyNode(node: t.Node, visitor: ChildVisitor): void {
  if (ONLY_TYPES.has(node.type) || node.type === 'PrivateName') return;
  for (const key in node) {
    const content = (node as unknown as Record<string, t.Node | t.Node[] | null>)[key];
    if (typeof content !== 'object' || content === null || NOT_CODE.has(key)) continue;
    if (Array.isArray(content)) visitAll(content, node, visitor);
    else if (NAME_KEYS.has(key) && !(node as t.MemberExpression).computed) visitor.name(content, node);
    else if (typeof content.type === 'string') visitor.code(content, node);
  }
}

/** Visits a node's children, types aside. The commonest nodes are spelt out, which is several times faster. */
export function visitChildren(node: t.Node, visitor: ChildVisitor): void {
  switch (node.type) {
    case 'Identifier':
    case 'StringLiteral':
    case 'NumericLiteral':
    case 'BooleanLiteral':
    case 'TemplateElement':
    case 'ThisExpression':
      return;
    case 'MemberExpression':
      visitor.code(node.object, node);
      return node.computed ? visitor.code(node.property, node) : visitor.name(node.property, node);
    case 'ObjectProperty':
      if (node.computed) visitor.code(node.key, node);
      else visitor.name(node.key, node);
      return visitor.code(node.value, node);
    case 'CallExpression':
    case 'NewExpression':
      visitor.code(node.callee, node);
      return visitAll(node.arguments, node, visitor);
    case 'ObjectExpression':
    case 'ObjectPattern':
      return visitAll(node.properties, node, visitor);
    case 'ArrayExpression':
      return visitAll(node.elements, node, visitor);
    case 'BlockStatement':
      return visitAll(node.body, node, visitor);
    case 'ExpressionStatement':
      return visitor.code(node.expression, node);
    case 'VariableDeclaration':
      return visitAll(node.declarations, node, visitor);
    case 'VariableDeclarator':
      return visitAll([node.id, node.init ?? null], node, visitor);
    case 'IfStatement':
      return visitAll([node.test, node.consequent, node.alternate ?? null], node, visitor);
    case 'TemplateLiteral':
      return visitAll(node.expressions, node, visitor);
    case 'BinaryExpression':
    case 'LogicalExpression':
    case 'AssignmentExpression':
      visitor.code(node.left, node);
      return visitor.code(node.right, node);
    case 'AwaitExpression':
    case 'ReturnStatement':
    case 'ThrowStatement':
    case 'UnaryExpression':
      return node.argument ? visitor.code(node.argument, node) : undefined;
    default:
      return visitAnyNode(node, visitor);
  }
}
