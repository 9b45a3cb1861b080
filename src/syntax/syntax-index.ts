import type * as t from '@babel/types';
import { visitChildren, type ChildVisitor } from './children';
import { isFunction, isWrapper, memberName, namesIn, type Member } from './nodes';

export interface Binding {
  id: t.Identifier;
  /** The declarator, class, import or function that introduces it; for a parameter, its function. */
  declaration: t.Node;
  scope: t.Node;
}

// Kept on the node, since a Map of every node costs more than the parse.
const PARENT = Symbol('parent');
type Linked = t.Node & { [PARENT]?: t.Node };

const BLOCKS = new Set([
  ...['BlockStatement', 'StaticBlock', 'TSModuleBlock', 'SwitchStatement'],
  ...['ForStatement', 'ForInStatement', 'ForOfStatement'],
]);

function append<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

/** Who declares and who uses each name in a file, from one walk of its tree. */
export class SyntaxIndex {
  private readonly scopes = new Map<t.Node, Map<string, Binding>>();
  private readonly declared = new Set<t.Node>();
  private readonly redeclared = new Set<Binding>();
  private readonly identifiers = new Map<string, t.Identifier[]>();
  private readonly references = new Map<Binding, t.Identifier[]>();
  private readonly resolvedNames = new Set<string>();
  private readonly members = new Map<string | undefined, Member[]>();
  private readonly selves = new Map<t.Node | undefined, t.Node[]>();
  private readonly returns = new Map<t.Node | undefined, t.ReturnStatement[]>();
  /** Each `import(…)`. */
  readonly dynamicImports: t.CallExpression[] = [];

  constructor(readonly program: t.Program) {
    const visitor: ChildVisitor = {
      name: (child: Linked, parent) => void (child[PARENT] = parent),
      code: (child: Linked, parent) => {
        child[PARENT] = parent;
        this.note(child);
        visitChildren(child, visitor);
      },
    };
    visitChildren(program, visitor);
  }

  parentOf(node: t.Node): t.Node | undefined {
    return (node as Linked)[PARENT];
  }

  closest(node: t.Node, test: (ancestor: t.Node) => boolean): t.Node | undefined {
    let ancestor = this.parentOf(node);
    while (ancestor && !test(ancestor)) ancestor = this.parentOf(ancestor);
    return ancestor;
  }

  functionAround(node: t.Node): t.Function | undefined {
    return this.closest(node, isFunction) as t.Function | undefined;
  }

  topLevel(): ReadonlyMap<string, Binding> {
    return this.scopes.get(this.program) ?? new Map();
  }

  /** Undefined for a global. */
  bindingOf(id: t.Identifier): Binding | undefined {
    const scope = this.closest(id, (ancestor) => this.scopes.get(ancestor)?.has(id.name) ?? false);
    return scope && this.scopes.get(scope)?.get(id.name);
  }

  referencesTo(binding: Binding): readonly t.Identifier[] {
    // Resolved a name at a time, and only for the few names that are asked about.
    const { name } = binding.id;
    for (const id of this.resolvedNames.has(name) ? [] : this.usesOf(name)) {
      const found = this.bindingOf(id);
      if (found) append(this.references, found, id);
    }
    this.resolvedNames.add(name);
    return this.references.get(binding) ?? [];
  }

  /** Every use of a name, whoever declares it. */
  usesOf(name: string): readonly t.Identifier[] {
    return this.identifiers.get(name) ?? [];
  }

  /** Whether anything in the file declares or uses this name. */
  hasName(name: string): boolean {
    return this.identifiers.has(name) || [...this.scopes.values()].some((names) => names.has(name));
  }

  globalsNamed(name: string): t.Identifier[] {
    return this.usesOf(name).filter((id) => !this.bindingOf(id));
  }

  /** Every `anything.name` in the file. */
  membersNamed(name: string): readonly Member[] {
    return this.members.get(name) ?? [];
  }

  /** The `this` and `super` that belong to a function or a class property. */
  selvesIn(owner: t.Node): readonly t.Node[] {
    return this.selves.get(owner) ?? [];
  }

  /** The functions that use `this` without being written as a method. */
  freeFunctionsWithThis(): t.Node[] {
    return [...this.selves.keys()].filter(
      (owner): owner is t.Node =>
        !!owner?.type.startsWith('Function') && this.parentOf(owner)?.type !== 'ObjectProperty',
    );
  }

  returnsOf(owner: t.Function): readonly t.ReturnStatement[] {
    return this.returns.get(owner) ?? [];
  }

  isReassigned(binding: Binding): boolean {
    return this.redeclared.has(binding) || this.referencesTo(binding).some((id) => this.isWritten(id));
  }

  /** Whether this name or member is assigned to, counted up or down, or deleted. */
  isWritten(node: t.Node): boolean {
    const parent = this.parentOf(node);
    switch (parent?.type) {
      case 'AssignmentExpression':
      case 'AssignmentPattern':
      case 'ForInStatement':
      case 'ForOfStatement':
        return parent.left === node;
      case 'UpdateExpression':
      case 'ArrayPattern':
      case 'RestElement':
        return true;
      case 'UnaryExpression':
        return parent.operator === 'delete';
      case 'ObjectProperty':
        return parent.value === node && this.parentOf(parent)?.type === 'ObjectPattern';
      default:
        return isWrapper(parent) && this.isWritten(parent);
    }
  }

  private note(node: t.Node): void {
    switch (node.type) {
      case 'MemberExpression':
      case 'OptionalMemberExpression':
        return append(this.members, memberName(node), node);
      case 'ArrowFunctionExpression':
      case 'ObjectMethod':
      case 'ClassMethod':
      case 'ClassPrivateMethod':
        return this.declareParameters(node);
      case 'Identifier':
        if (!this.declared.has(node)) append(this.identifiers, node.name, node);
        break;
      case 'Import':
        return void this.dynamicImports.push(this.parentOf(node) as t.CallExpression);
      case 'ThisExpression':
      case 'Super':
        return append(this.selves, this.closest(node, givesThis), node);
      case 'ReturnStatement':
        return append(this.returns, this.functionAround(node), node);
      case 'VariableDeclaration': {
        const scope =
          node.kind === 'var' ? (this.functionAround(node) ?? this.program) : this.blockAround(node);
        return node.declarations.forEach((declarator) => this.declare(declarator.id, declarator, scope));
      }
      case 'FunctionDeclaration':
        this.declareParameters(node);
        return this.declare(node.id, node, this.blockAround(node));
      case 'ClassDeclaration':
      case 'TSEnumDeclaration':
        return this.declare(node.id, node, this.blockAround(node));
      case 'FunctionExpression':
        this.declare(node.id, node, node);
        return this.declareParameters(node);
      case 'ClassExpression':
        return this.declare(node.id, node, node);
      case 'CatchClause':
        return this.declare(node.param, node, node);
      case 'ImportDeclaration':
        return node.specifiers.forEach((specifier) => this.declare(specifier.local, specifier, this.program));
    }
  }

  private declareParameters(owner: t.Function): void {
    for (const parameter of owner.params) this.declare(parameter, owner, owner);
  }

  private blockAround(node: t.Node): t.Node {
    return this.closest(node, (ancestor) => BLOCKS.has(ancestor.type)) ?? this.program;
  }

  private declare(pattern: t.Node | null | undefined, declaration: t.Node, scope: t.Node): void {
    for (const id of namesIn(pattern)) {
      const names = this.scopes.get(scope) ?? new Map<string, Binding>();
      const binding = { id, declaration, scope };
      if (names.has(id.name)) this.redeclared.add(binding);
      this.scopes.set(scope, names.set(id.name, binding));
      this.declared.add(id);
    }
  }
}

function givesThis(node: t.Node): boolean {
  if (['ClassProperty', 'ClassPrivateProperty', 'StaticBlock'].includes(node.type)) return true;
  return isFunction(node) && node.type !== 'ArrowFunctionExpression';
}
