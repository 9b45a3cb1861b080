import type { Client } from '@modelcontextprotocol/client';
import { messageOf, ToolcribError } from '../base/errors';
import type { ProgramRequest } from '../protocol/session-guest';
import { NO_TIMEOUT, ServerLink } from '../run/servers/mcp-client';
import type { ToolInfo } from './backend';
import type { Arguments } from './parameters';
import { isMcpResult, textResult, type McpResult } from './results';
import type { GuestProgram, SandboxGuest } from './sandbox-guest';

/** The client of one stdio MCP server inside a sandbox. */
class McpConnection {
  private constructor(
    private readonly client: Client,
    private readonly link: ServerLink,
    private readonly program: GuestProgram,
  ) {}

  static async open(
    guest: SandboxGuest,
    name: string,
    request: ProgramRequest,
    signal: AbortSignal,
  ): Promise<McpConnection> {
    const program = await guest.open('startProgram', request);
    const whyEnded = () =>
      new ToolcribError('CRASHED', `The MCP server ${name} ended. ${program.stderrTail}`.trim());
    const link = new ServerLink(name, { ...program, whyEnded });
    try {
      return new McpConnection(await link.connect(signal), link, program);
    } catch (error) {
      program.stop();
      throw error;
    }
  }

  get alive(): boolean {
    return !this.link.ended;
  }

  async listTools(signal: AbortSignal): Promise<ToolInfo[]> {
    const { tools } = await this.client.listTools(undefined, {
      signal,
      timeout: NO_TIMEOUT,
      cacheMode: 'refresh',
    });
    return tools.map(({ name, description = '', inputSchema }) => ({ name, description, inputSchema }));
  }

  async call(name: string, args: Arguments, signal: AbortSignal): Promise<McpResult> {
    try {
      const options = { signal, timeout: NO_TIMEOUT };
      const result = await this.client.callTool({ name, arguments: args }, options);
      return {
        ...result,
        content: isMcpResult(result) ? result.content : [],
        isError: result.isError === true,
      };
    } catch (error) {
      if (this.link.ended) throw this.link.ended;
      return textResult(messageOf(error), true);
    }
  }

  close(): void {
    this.program.stop();
  }
}

/** An MCP server that is started when it is needed, and again after it or its guest has ended. */
export class McpServer {
  private current:
    | { guest: SandboxGuest; stop: AbortController; opening: Promise<McpConnection>; open?: McpConnection }
    | undefined;

  constructor(
    private readonly name: string,
    private readonly request: () => ProgramRequest,
  ) {}

  in(guest: SandboxGuest): Promise<McpConnection> {
    if (this.current?.guest === guest && this.current.open?.alive !== false) return this.current.opening;
    // Its own signal: one caller who gives up must not fail the others who wait for the same start.
    const stop = new AbortController();
    const opening = McpConnection.open(guest, this.name, this.request(), stop.signal);
    const current: typeof this.current = (this.current = { guest, stop, opening });
    opening.then(
      (open) => (current.open = open),
      () => this.current === current && (this.current = undefined),
    );
    return opening;
  }

  close(): void {
    if (this.current?.open) this.current.open.close();
    else this.current?.stop.abort();
    this.current = undefined;
  }
}
