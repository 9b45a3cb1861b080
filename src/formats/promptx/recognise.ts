import type * as t from '@babel/types';
import { visitChildren, type ChildVisitor } from '../../syntax/children';
import { keyName } from '../../syntax/nodes';
import type { SyntaxIndex } from '../../syntax/syntax-index';
import { isContainer } from '../../syntax/value';
import type { PromptxSyntax } from './read';

const TOOL_FILE = /\.tool\.(?:[cm]?js|ts)$/;
const TOOL_FOLDER = /[\\/]\.promptx[\\/]resource[\\/]tool[\\/]/;
// A call on something else, as in `Reflect.getMetadata(…)` or `db.getSchema()`, is common in other frameworks' tools.
const TOOL_METHOD = /\bget(?:Metadata|Schema|Dependencies)\b(?:(?!\()|(?<!(?<!this|\.)\.get\w+))/;
const DECORATOR = /^[ \t]*@[A-Za-z]\w*\(/m;
const METADATA_METHODS = ['getMetadata', 'getSchema', 'getDependencies'];
const TOOL_METHODS = [...METADATA_METHODS, 'execute'];

/** One such name is chance; two together are a tool's. */
function hasToolMethods(names: { has(name: string): boolean }): boolean {
  return TOOL_METHODS.filter((name) => names.has(name)).length > 1;
}

function membersOf(node: t.Node): t.Node[] {
  if (node.type === 'ClassBody') return node.body;
  return node.type === 'ObjectExpression' ? node.properties : [];
}

/** Whether a tool is written anywhere in the file, exported or not. */
function holdsTool(index: SyntaxIndex): boolean {
  const own = [...index.topLevel()].filter(([, { declaration }]) => declaration.type !== 'ImportSpecifier');
  let found = hasToolMethods(new Map(own));
  const visitor: ChildVisitor = {
    name: () => {},
    code: (node) => {
      const names = membersOf(node).map(
        (member) => 'key' in member && keyName(member.key, 'computed' in member && member.computed),
      );
      found ||= names.length > 1 && hasToolMethods(new Set(names));
      if (!found) visitChildren(node, visitor);
    },
  };
  visitChildren(index.program, visitor);
  return found;
}

/**
 * Whether a `*.tool.*` file is another framework's, and only happens to use a name such as `getSchema`.
 * Most of those are TypeScript and most PromptX tools are not, so JavaScript gets the benefit of the doubt.
 */
export function isForeignTool(file: string, { tool, methods, evaluator }: PromptxSyntax): boolean {
  const hasNamedExports = tool.node.type === 'Program' && methods.size > 0;
  if (!file.endsWith('.ts'))
    return hasNamedExports && !TOOL_METHODS.some((name) => methods.has(name)) && !holdsTool(evaluator.index);
  // Other frameworks keep a tool's name in a field, where PromptX asks getMetadata().
  if (methods.has('name') && !methods.has('getMetadata')) return true;
  if (METADATA_METHODS.some((name) => methods.has(name))) return hasNamedExports && !hasToolMethods(methods);
  const mayInherit = isContainer(tool) && tool.open && methods.has('execute');
  return !mayInherit && !holdsTool(evaluator.index);
}

export function isInToolFolder(file: string): boolean {
  return TOOL_FOLDER.test(file);
}

export function mayMatch(file: string, text: string): boolean {
  return TOOL_FILE.test(file) && (TOOL_FOLDER.test(file) || TOOL_METHOD.test(text));
}

/** Decorators do not parse here, and frameworks such as NestJS declare their tools with them. */
export function isDecoratedTool(file: string, text: string): boolean {
  const definesMetadata = /(?<!\.)\bgetMetadata\(\)/.test(text);
  return file.endsWith('.ts') && !isInToolFolder(file) && DECORATOR.test(text) && !definesMetadata;
}
