import { fieldsOf } from '../base/json';
import { messageOf, ToolcribError } from '../base/errors';
import { LIMITS } from '../base/limits';
import type { ProgramRequest } from '../protocol/session-guest';
import { isStringList, isStringRecord } from '../store/formats';
import type { ToolInfo } from './backend';
import { withDeadline } from '../run/deadline';
import { SESSION_LIMITS } from './limits';
import { McpServer } from './mcp-connection';
import type { SandboxGuest } from './sandbox-guest';

function checked(config: unknown): ProgramRequest {
  const { command, args, env } = fieldsOf(config);
  const [list, variables] = [args ?? [], env ?? {}];
  if (typeof command === 'string' && command && isStringList(list) && isStringRecord(variables))
    return { command, args: list, env: variables };
  throw new Error('it needs a command, with args as a list of text and env as an object of text');
}

/** The MCP servers that a client has added to one sandbox, in order. */
export class AddedServers {
  private readonly servers = new Map<string, { server: McpServer; tools: ToolInfo[] }>();

  /** `reserved`: the groups that the sandbox has by itself. */
  constructor(private readonly reserved: readonly string[]) {}

  groups(): [string, ToolInfo[]][] {
    return [...this.servers].map(([name, { tools }]) => [name, tools]);
  }

  serverOf(tool: string): McpServer | undefined {
    return [...this.servers.values()].find(({ tools }) => tools.some(({ name }) => name === tool))?.server;
  }

  async add(
    guest: SandboxGuest,
    configs: Readonly<Record<string, unknown>>,
    overwrite: boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const faults: string[] = [];
    for (const [name, config] of Object.entries(configs)) {
      if (!overwrite && (this.servers.has(name) || this.reserved.includes(name))) continue;
      await this.addOne(guest, name, config, signal).catch((error) =>
        faults.push(`${name}: ${messageOf(error)}`),
      );
    }
    if (faults.length === 0) return;
    throw new ToolcribError('TOOL_FAILED', `An MCP server did not start. ${faults.join('; ')}`, {
      hint: "Try its command in the sandbox's shell.",
    });
  }

  private async addOne(
    guest: SandboxGuest,
    name: string,
    config: unknown,
    outer: AbortSignal,
  ): Promise<void> {
    if (this.reserved.includes(name)) throw new Error('a built-in group has that name');
    if (!this.servers.has(name) && this.servers.size >= SESSION_LIMITS.addedServers)
      throw new Error(`a sandbox takes ${SESSION_LIMITS.addedServers} servers at most`);
    const request = checked(config);
    const server = new McpServer(name, () => request);
    try {
      const tools = await withDeadline(LIMITS.timeoutMs, outer, async (signal) =>
        (await server.in(guest)).listTools(signal),
      );
      this.servers.get(name)?.server.close();
      this.servers.set(name, { server, tools });
    } catch (error) {
      server.close();
      throw error;
    }
  }
}
