import type * as t from '@babel/types';
import { isCall, isMember, isWrapper, keyName, memberName } from '../syntax/nodes';
import type { SyntaxIndex } from '../syntax/syntax-index';

/** One use of an object's property. */
export interface Read {
  name: string;
  /** Where the name is written. */
  key: t.Node;
  /** The member expression, or the pattern that takes the value. */
  value: t.Node;
  isWrite: boolean;
}

/** The parameter that takes an argument, where that is certain. */
export type ParameterFinder = (call: t.Node & { callee: t.Node }, position: number) => t.Node | undefined;

/** Finds the properties that code reads from an object, through aliases and destructuring. */
export class ReadFinder {
  private readonly seen = new Set<t.Node>();

  constructor(
    private readonly index: SyntaxIndex,
    private readonly parameterOf?: ParameterFinder,
  ) {}

  within({ value }: Read): Read[] {
    return isMember(value) ? this.ofExpression(value) : this.ofPattern(value);
  }

  ofPattern(pattern: t.Node | undefined): Read[] {
    if (!pattern || this.seen.has(pattern)) return [];
    this.seen.add(pattern);
    if (pattern.type === 'AssignmentPattern') return this.ofPattern(pattern.left);
    if (pattern.type === 'Identifier') {
      const binding = this.index.bindingOf(pattern);
      if (!binding || this.index.isReassigned(binding)) return [];
      return this.index.referencesTo(binding).flatMap((use) => this.ofExpression(use));
    }
    if (pattern.type !== 'ObjectPattern') return [];
    return pattern.properties.flatMap((part) => {
      if (part.type === 'RestElement') return this.ofPattern(part.argument);
      const name = keyName(part.key, part.computed);
      return name === undefined ? [] : [{ name, key: part.key, value: part.value, isWrite: false }];
    });
  }

  ofExpression(node: t.Node): Read[] {
    const parent = this.index.parentOf(node);
    if (isMember(parent)) {
      const name = parent.object === node ? memberName(parent) : undefined;
      if (name === undefined) return [];
      return [{ name, key: parent.property, value: parent, isWrite: this.index.isWritten(parent) }];
    }
    if (isWrapper(parent)) return this.ofExpression(parent);
    if (isCall(parent)) {
      const position = (parent.arguments as t.Node[]).indexOf(node);
      return position < 0 ? [] : this.ofPattern(this.parameterOf?.(parent, position));
    }
    if (parent?.type === 'VariableDeclarator') return this.ofPattern(parent.id);
    const hasEmptyFallback =
      parent?.type === 'LogicalExpression' &&
      parent.operator !== '&&' &&
      parent.right.type === 'ObjectExpression' &&
      parent.right.properties.length === 0;
    return hasEmptyFallback ? this.ofExpression(parent) : [];
  }
}
