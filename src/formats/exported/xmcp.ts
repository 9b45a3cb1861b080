import { written, type Container } from '../../syntax/value';
import type { ParsedFile } from '../format';
import { withFields } from './frameworks';
import { mayBeXmcpTool } from './recognise';

/** In xmcp the module is the tool: its `metadata`, its `schema` and its default export. */
export function xmcpDefinition({ file, text, exported }: ParsedFile): Container | undefined {
  const [execute, metadata, schema] = ['default', 'metadata', 'schema'].map((name) =>
    written(exported, name),
  );
  const mayBeFunction = execute?.kind === 'function' || (execute?.kind === 'computed' && !execute.frame);
  if (!mayBeFunction || !(metadata || schema) || !mayBeXmcpTool(file, text)) return undefined;
  return withFields(metadata, execute.node, { execute });
}
