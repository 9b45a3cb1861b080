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

/** The children of the commonest nodes. Looking them up is several times faster than searching a node's fields. */
const CHILD_KEYS = new Map(
  Object.entries({
    'Identifier StringLiteral NumericLiteral BooleanLiteral TemplateElement ThisExpression': [],
    'CallExpression NewExpression': ['callee', 'arguments'],
    'ObjectExpression ObjectPattern': ['properties'],
    'BinaryExpression LogicalExpression AssignmentExpression': ['left', 'right'],
    'AwaitExpression ReturnStatement ThrowStatement UnaryExpression': ['argument'],
    MemberExpression: ['object', 'property'],
    ObjectProperty: ['key', 'value'],
    ArrayExpression: ['elements'],
    BlockStatement: ['body'],
    ExpressionStatement: ['expression'],
    VariableDeclaration: ['declarations'],
    VariableDeclarator: ['id', 'init'],
    IfStatement: ['test', 'consequent', 'alternate'],
    TemplateLiteral: ['expressions'],
  }).flatMap(([types, keys]) => types.split(' ').map((type): [string, string[]] => [type, keys])),
);

/** Visits a node's children, types aside. */
export function visitChildren(node: t.Node, visitor: ChildVisitor): void {
  const known = CHILD_KEYS.get(node.type);
  if (!known && (ONLY_TYPES.has(node.type) || node.type === 'PrivateName')) return;
  for (const key of known ?? Object.keys(node)) {
    const content = (node as unknown as Record<string, t.Node | (t.Node | null)[] | null>)[key];
    if (typeof content !== 'object' || content === null || (!known && NOT_CODE.has(key))) continue;
    if (Array.isArray(content)) content.forEach((child) => child && visitor.code(child, node));
    else if (NAME_KEYS.has(key) && !(node as t.MemberExpression).computed) visitor.name(content, node);
    else if (typeof content.type === 'string') visitor.code(content, node);
  }
}
