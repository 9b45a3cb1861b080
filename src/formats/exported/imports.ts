import type * as t from '@babel/types';
import { dottedName, isCall, isMember, keyName, memberName, unwrap } from '../../syntax/nodes';
import type { SyntaxIndex } from '../../syntax/syntax-index';

export interface Imported {
  from: string;
  /** Missing for the module as a whole. */
  name?: string;
}

function memberOf(module: Imported | undefined, name: string | undefined): Imported | undefined {
  return module && module.name === undefined && name !== undefined ? { ...module, name } : undefined;
}

/** The specifier in `require('…')` or `await import('…')`. */
function loadedBy(wrapped: t.Node | null | undefined): Imported | undefined {
  const node = wrapped && unwrap(wrapped.type === 'AwaitExpression' ? wrapped.argument : wrapped);
  if (!node || !isCall(node)) return undefined;
  const [specifier] = node.arguments;
  const isLoad = node.callee.type === 'Import' || dottedName(node.callee) === 'require';
  return isLoad && specifier?.type === 'StringLiteral' ? { from: specifier.value } : undefined;
}

/** What a name, or a member of one, was imported as. */
export function importOf(index: SyntaxIndex, wrapped: t.Node): Imported | undefined {
  const node = unwrap(wrapped);
  if (isMember(node)) return memberOf(importOf(index, node.object), memberName(node));
  if (node.type !== 'Identifier') return loadedBy(node);
  const { id, declaration } = index.bindingOf(node) ?? {};
  const statement = declaration && index.parentOf(declaration);
  if (statement?.type === 'ImportDeclaration') {
    const name = declaration?.type === 'ImportSpecifier' ? keyName(declaration.imported) : undefined;
    return { from: statement.source.value, name };
  }
  if (declaration?.type !== 'VariableDeclarator') return undefined;
  const module = loadedBy(declaration.init);
  if (declaration.id === id) return module;
  const holder = index.parentOf(id!);
  return holder?.type === 'ObjectProperty' ? memberOf(module, keyName(holder.key)) : undefined;
}

/** Whether the file imports from such a module, if only types. */
export function importsFrom({ program }: SyntaxIndex, from: RegExp): boolean {
  return program.body.some((node) => node.type === 'ImportDeclaration' && from.test(node.source.value));
}
