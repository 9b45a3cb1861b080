import type * as t from '@babel/types';
import { emptyContainer, isContainer, written, type Container, type Value } from '../../syntax/value';

/** A function or class with which a framework makes a tool. */
export interface ToolMaker {
  /** The specifiers that it is imported from. */
  from: RegExp;
  names: readonly string[];
  /** Its arguments as one object, with `name`, `description` and `execute`. By default, the first. */
  definition?(args: Value[], call: t.Node): Container;
}

/** `options`, with these fields too. It is open where they cannot be read. */
export function withFields(
  options: Value | undefined,
  call: t.Node,
  more: Record<string, Value | undefined> = {},
): Container {
  const base = isContainer(options) ? options : { ...emptyContainer('object', call), open: !!options };
  const added = Object.entries(more).flatMap(([name, value]) =>
    value ? [[name, { key: value.node, value }] as const] : [],
  );
  return { ...base, node: call, fields: new Map([...base.fields, ...added]) };
}

const LANGCHAIN = /^(?:@langchain\/core|langchain)(?:\/tools)?$/;
const CLAUDE = /^@anthropic-ai\/claude-(?:agent-sdk|code)$/;

export const AI_SDK = /^(?:ai|@ai-sdk\/provider-utils)$/;

export const TOOL_MAKERS: readonly ToolMaker[] = [
  { from: AI_SDK, names: ['tool', 'dynamicTool'] },
  { from: /^@openai\/agents(?:-core|-realtime)?(?:\/|$)/, names: ['tool'] },
  {
    from: LANGCHAIN,
    names: ['tool'],
    definition: ([execute, options], call) => withFields(options, call, { execute }),
  },
  {
    from: LANGCHAIN,
    names: ['DynamicStructuredTool', 'DynamicTool'],
    definition: ([options], call) => withFields(options, call, { execute: written(options, 'func') }),
  },
  {
    from: /^@mastra\/core(?:\/tools)?$/,
    names: ['createTool'],
    definition: ([options], call) => withFields(options, call, { name: written(options, 'id') }),
  },
  {
    from: CLAUDE,
    names: ['tool'],
    definition: ([name, description, , execute, extras], call) =>
      withFields(extras, call, { name, description, execute }),
  },
];

/** Makes a server from `{ tools }`. */
export const SERVER_MAKER: ToolMaker = { from: CLAUDE, names: ['createSdkMcpServer'] };

/** Modules whose classes are ready-made tools. */
export const TOOL_CLASSES = /^@langchain\/community\/tools\//;
