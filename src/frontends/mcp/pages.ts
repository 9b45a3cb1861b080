import {
  ProtocolError,
  ProtocolErrorCode,
  type ListToolsResult,
  type Tool,
} from '@modelcontextprotocol/server';
import { MIB } from '../../base/limits';
import { MCP_LIMITS } from './limits';

/** As many tools as one answer holds, since some clients read only the first. A cursor is the next tool's name. */
export function pageOf(
  all: Tool[],
  cursor: string | undefined,
  onWarning: (message: string) => void,
): ListToolsResult {
  const start = cursor ? all.findIndex(({ name }) => name === cursor) : 0;
  if (start < 0) {
    const message = 'The cursor is not valid, or the tools have changed. List them again from the start.';
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
  }
  const tools: Tool[] = [];
  let room: number = MCP_LIMITS.pageBytes;
  for (const tool of all.slice(start)) {
    const bytes = Buffer.byteLength(JSON.stringify(tool)) + 1;
    if (bytes > MCP_LIMITS.pageBytes) {
      onWarning(`${tool.name} is not offered: its definition is over ${MCP_LIMITS.pageBytes / MIB} MiB.`);
    } else if ((room -= bytes) < 0) {
      return { tools, nextCursor: tool.name };
    } else {
      tools.push(tool);
    }
  }
  return { tools };
}
