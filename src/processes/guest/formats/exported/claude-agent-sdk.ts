import { fieldsOf, isRecord } from '../../../../base/json';
import { isFunction, type Framework } from './framework';

export const claudeAgentSdk: Framework = {
  toolOf(tool) {
    const { name, title, description, annotations, inputSchema, handler } = tool;
    if (typeof name !== 'string' || !isFunction(handler) || !inputSchema || 'execute' in tool)
      return undefined;
    return {
      ...{ name, title, description, annotations, inputSchema, identity: handler },
      call: ({ input, context }) => handler(input, { ...context }),
    };
  },

  /** `createSdkMcpServer()` hands its tools to an MCP server, and keeps no list of them. */
  toolsIn({ type, instance }) {
    const registered = type === 'sdk' ? fieldsOf(instance)._registeredTools : undefined;
    if (!isRecord(registered)) return undefined;
    const tools = Object.entries(registered).map(([name, tool]) => {
      const { title, description, annotations, inputSchema = {}, handler, callback } = fieldsOf(tool);
      return [
        name,
        { name, title, description, annotations, inputSchema, handler: handler ?? callback },
      ] as const;
    });
    return Object.fromEntries(tools);
  },
};
