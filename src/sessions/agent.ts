import { tryOr } from '../base/errors';
import { failure, type Outcome } from '../model/outcome';
import type { ToolCallOptions, ToolInfo } from './backend';
import type { SessionManager } from './manager';
import { checkedKey } from './request';
import { infoOf, SANDBOX_TYPES, typeOfTool } from './types';
import { BASE } from './types/base';
import type { TypeServer } from './types/sandbox-type';

export interface AgentSession {
  /** The workspace's tools, and those of every type that can run on this machine. */
  listTools(): Promise<ToolInfo[]>;
  /** Makes the sandbox that the tool needs, if it is missing. Never rejects. */
  callTool(name: string, args: unknown, options?: ToolCallOptions): Promise<Outcome>;
  /** Whether the tool's value is an MCP result, as that of every tool is but the workspace's. */
  isBuiltIn(name: string): boolean;
  /** Releases the session. */
  close(): Promise<void>;
}

const canRun = ({ needs }: TypeServer): boolean => !needs || tryOr(needs, undefined) !== undefined;

/** One session for one agent, which sees its sandboxes as a single set of tools. It owns the manager. */
export async function openAgentSession(manager: SessionManager, sessionId: string): Promise<AgentSession> {
  const key = checkedKey({ sessionId, userId: 'agent' });
  try {
    await manager.start();
    await manager.create(BASE.name, { key });
  } catch (error) {
    await manager.stop();
    throw error;
  }
  return {
    async listTools() {
      const servers = SANDBOX_TYPES.flatMap(({ server }) => (server && canRun(server) ? [server] : []));
      const base = await manager.create(BASE.name, { key });
      return [...(await base.listTools()), ...servers.flatMap(({ tools }) => tools.map(infoOf))];
    },
    async callTool(name, args, callOptions = {}) {
      const startedAt = performance.now();
      const { signal, onLog, onProgress } = callOptions;
      const { name: type } = typeOfTool(name) ?? BASE;
      try {
        // Looking first keeps a call from waiting behind the install for another type.
        const existing = manager.sandboxesOf(key).find((sandbox) => sandbox.type === type);
        const sandbox = existing ?? (await manager.create(type, { key, signal, onLog, onProgress }));
        return await sandbox.callTool(name, args, callOptions);
      } catch (error) {
        return failure(error, startedAt);
      }
    },
    isBuiltIn: (name) => typeOfTool(name) !== undefined,
    close: () => manager.stop(),
  };
}
