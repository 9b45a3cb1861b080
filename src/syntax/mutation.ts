import type * as t from '@babel/types';
import {
  dottedName,
  isCall,
  isMember,
  isWrapper,
  keyName,
  memberName,
  namesIn,
  type CallNode,
  type Member,
} from './nodes';
import type { Binding, SyntaxIndex } from './syntax-index';
import { computed, emptyContainer, isContainer, unsettle, type Container, type Value } from './value';

const MAX_STEPS = 200_000;

const READ_ONLY_USES = new Set([
  ...['ExpressionStatement', 'BinaryExpression', 'UnaryExpression', 'IfStatement', 'ForInStatement'],
  ...['ExportSpecifier', 'ExportDefaultDeclaration', 'TSExportAssignment'],
]);
const READ_ONLY_FUNCTIONS =
  /^(?:console\.\w+|JSON\.stringify|Object\.(?:keys|hasOwn)|Array\.isArray|structuredClone)$/;
const READ_ONLY_METHODS = new Set(['includes', 'indexOf', 'join', 'hasOwnProperty', 'toString']);
/** These leave the array alone, but hand out its items. */
const ITEM_METHODS = new Set([
  ...['map', 'flatMap', 'filter', 'find', 'findIndex', 'some', 'every', 'forEach', 'reduce'],
  ...['slice', 'concat', 'at', 'entries', 'values'],
]);

/**
 * Follows an object to wherever the file uses it, and marks the parts that may change as doubtful.
 * A use that is not known to be harmless counts as a change.
 */
export class MutationTracker {
  private readonly following = new Set<t.Node>();
  /** Assignments that the evaluator takes as a field's first value. */
  private readonly initialisers = new Set<t.Node>();
  private readonly receivers = new Set<Container>();
  private steps = 0;

  constructor(private readonly index: SyntaxIndex) {}

  acceptInitialiser(target: t.Node): void {
    this.initialisers.add(target);
  }

  followBinding(binding: Binding | undefined, value: Value): void {
    if (!binding || this.index.globalsNamed('eval').length > 0) return this.escape(value);
    for (const reference of this.index.referencesTo(binding)) this.follow(reference, value);
  }

  /** Follows the `this` of each of these methods and class properties. */
  followSelf(members: t.Node[], self: Container): void {
    for (const member of members) {
      const uses = this.index.selvesIn(member);
      if (uses.length > 0 && !this.runsOnlyInCalls(member, self))
        for (const use of uses) this.follow(use, self);
    }
  }

  /** Metadata is read before any call, so what a script's entry function does with `this` cannot change it. */
  private runsOnlyInCalls(member: t.Node, { fields }: Container): boolean {
    const [name] =
      [...fields].find(
        ([, { key, value }]) =>
          value.kind === 'function' && (value.node === member || this.index.parentOf(key) === member),
      ) ?? [];
    const isEntry = fields.has('execute') ? name === 'execute' : fields.has('meta');
    if (name === undefined || !isEntry) return false;
    const isInside = (use: t.Node) => this.index.closest(use, (ancestor) => ancestor === member);
    return this.index.membersNamed(name).every((use) => this.index.isWritten(use) || isInside(use));
  }

  /** `node` is an expression that may come to `value`. */
  follow(node: t.Node, value: Value | undefined): void {
    const parent = this.index.parentOf(node);
    if (!isContainer(value) || !parent || READ_ONLY_USES.has(parent.type)) return;
    if (this.following.has(node) || ++this.steps > MAX_STEPS) return this.escape(value);
    this.following.add(node);
    this.followInto(parent, node, value);
    this.following.delete(node);
  }

  private followInto(parent: t.Node, node: t.Node, value: Container): void {
    if (isWrapper(parent)) return this.follow(parent, value);
    if (isMember(parent)) return parent.object === node ? this.followMember(parent, value) : undefined;
    if (isCall(parent)) return this.followArgument(parent, node, value);
    switch (parent.type) {
      case 'ConditionalExpression':
      case 'LogicalExpression':
      case 'AwaitExpression':
        return this.follow(parent, value);
      case 'TemplateLiteral':
        return this.index.parentOf(parent)?.type === 'TaggedTemplateExpression'
          ? this.escape(value)
          : undefined;
      case 'VariableDeclarator':
        return this.followPattern(parent.id, value);
      case 'ObjectProperty':
        return this.followHolder(this.index.parentOf(parent)!, [
          [keyName(parent.key, parent.computed), value],
        ]);
      case 'ArrayExpression':
        return this.followHolder(parent, [[undefined, value]]);
      case 'SpreadElement': {
        const holder = this.index.parentOf(parent)!;
        const named = holder.type === 'ObjectExpression';
        return this.followHolder(
          holder,
          [...value.fields].map(([key, field]) => [named ? key : undefined, field.value]),
        );
      }
      case 'ForOfStatement':
        return this.escapeItems(value);
      case 'ReturnStatement':
        return this.followResult(this.index.functionAround(parent), value);
      case 'ArrowFunctionExpression':
        return this.followResult(parent, value);
      case 'ClassProperty':
      case 'ClassPrivateProperty':
        return this.followMembersNamed(keyName(parent.key), value);
      case 'AssignmentExpression':
        return this.followAssignment(parent, value);
      default:
        return this.escape(value, node.type === 'ThisExpression');
    }
  }

  private followAssignment(assignment: t.AssignmentExpression, value: Container): void {
    const target = dottedName(assignment.left) ?? '';
    if (target === 'module.exports' || target === 'exports') return this.follow(assignment, value);
    const isTracked = /^(?:module\.)?exports\.[^.]+$/.test(target) || this.initialisers.has(assignment.left);
    if (!isTracked || !isMember(assignment.left)) return this.escape(value);
    this.followMembersNamed(memberName(assignment.left), value);
    this.follow(assignment, value);
  }

  private followMembersNamed(name: string | undefined, value: Container): void {
    if (name === undefined) return this.escape(value);
    for (const member of this.index.membersNamed(name)) {
      if (!this.index.isWritten(member)) this.follow(member, value);
    }
  }

  private followMember(member: Member, owner: Container): void {
    if (this.initialisers.has(member)) return;
    const name = memberName(member);
    const field = name === undefined ? undefined : owner.fields.get(name);
    const parent = this.index.parentOf(member);
    if (this.index.isWritten(member)) {
      if (name === undefined || owner.kind === 'array') unsettle(owner);
      else owner.fields.set(name, { key: member, value: computed(member), ...field, doubtful: true });
    } else if (isCall(parent) && parent.callee === member) {
      if (READ_ONLY_METHODS.has(name ?? '')) return;
      if (owner.kind === 'object') return this.followReceiver(owner);
      if (ITEM_METHODS.has(name ?? '')) this.escapeItems(owner);
      else this.escape(owner);
    } else {
      const reached = name === undefined || owner.kind === 'array' ? [...owner.fields.values()] : [field];
      for (const candidate of reached) this.follow(member, candidate?.value);
    }
  }

  /** Any free function may have been made a method of `receiver`. */
  private followReceiver(receiver: Container): void {
    if (this.receivers.has(receiver)) return;
    this.receivers.add(receiver);
    this.followSelf(this.index.freeFunctionsWithThis(), receiver);
  }

  private followArgument(call: CallNode, argument: t.Node, value: Container): void {
    const callee = dottedName(call.callee) ?? '';
    if (argument.type === 'Super' || READ_ONLY_FUNCTIONS.test(callee)) return;
    if (callee === 'Object.freeze') return this.follow(call, value);
    if (callee === 'Object.values' || callee === 'Object.entries') return this.escapeItems(value);
    if (callee === 'Object.assign' && call.arguments[0] !== argument) return this.escapeItems(value);
    this.escape(value, argument.type === 'ThisExpression' && !callee.startsWith('Object.'));
  }

  private followPattern(pattern: t.Node, value: Value | undefined): void {
    if (!isContainer(value)) return;
    if (pattern.type === 'Identifier') return this.followBinding(this.index.bindingOf(pattern), value);
    if (pattern.type !== 'ObjectPattern')
      return namesIn(pattern).length ? this.escapeItems(value) : undefined;
    for (const part of pattern.properties) {
      const name = part.type === 'ObjectProperty' ? keyName(part.key, part.computed) : undefined;
      if (name === undefined) this.escapeItems(value);
      else this.followPattern((part as t.ObjectProperty).value, value.fields.get(name)?.value);
    }
  }

  /** Follows an object or array literal for the sake of what was put into it. */
  private followHolder(node: t.Node, contents: [name: string | undefined, value: Value][]): void {
    const holder = emptyContainer(node.type === 'ObjectExpression' ? 'object' : 'array', node);
    for (const [name, value] of contents.filter(([, content]) => isContainer(content))) {
      if (name === undefined && node.type !== 'ArrayExpression') this.escape(value);
      else holder.fields.set(name ?? String(holder.fields.size), { key: node, value });
    }
    if (holder.fields.size === 0) return;
    if (node.type === 'ObjectExpression') this.followSelf(methodsOf(node), holder);
    this.follow(node, holder);
  }

  /** Follows every call that may be one of the function that returns `value`. */
  private followResult(returner: t.Function | undefined, value: Container): void {
    const parent = returner && this.index.parentOf(returner);
    const named =
      returner && ('key' in returner || returner.type === 'FunctionDeclaration') ? returner : parent;
    const id = named && 'id' in named && named.id?.type === 'Identifier' ? named.id : undefined;
    const assigned =
      named?.type === 'AssignmentExpression' && isMember(named.left) ? memberName(named.left) : undefined;
    const name = named && 'key' in named ? keyName(named.key) : (id?.name ?? assigned);
    if (name === undefined) return this.escape(value);
    const binding = id && this.index.bindingOf(id);
    const references = binding ? this.index.referencesTo(binding) : [];
    for (const use of [...this.index.membersNamed(name), ...references]) {
      const user = this.index.parentOf(use);
      if (returner && 'kind' in returner && returner.kind === 'get') this.follow(use, value);
      else if (isCall(user) && user.callee === use) this.follow(user, value);
      else if (!this.index.isWritten(use) && !keepsName(user, name)) this.escape(value);
    }
  }

  private escapeItems(container: Container): void {
    for (const field of container.fields.values()) this.escape(field.value);
  }

  /** Code that is not followed gets the value. A helper that is handed `this` is trusted with the methods. */
  escape(value: Value, keepMethods = false, seen = new Set<Value>()): void {
    if (!isContainer(value) || seen.has(value)) return;
    seen.add(value);
    value.open ||= !keepMethods;
    for (const field of value.fields.values()) {
      field.doubtful ||= !keepMethods || field.value.kind !== 'function';
      this.escape(field.value, false, seen);
    }
  }
}

export function methodsOf(object: t.ObjectExpression): t.Node[] {
  return object.properties.map((property) =>
    property.type === 'ObjectProperty' ? property.value : property,
  );
}

/** Whether `user` only tests a function, or hands it on under the same name. */
function keepsName(user: t.Node | undefined, name: string): boolean {
  if (user?.type === 'ObjectProperty') return keyName(user.key, user.computed) === name;
  if (user?.type === 'AssignmentExpression') return isMember(user.left) && memberName(user.left) === name;
  return !user || READ_ONLY_USES.has(user.type);
}
