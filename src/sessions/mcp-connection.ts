import type { Client, JSONRPCMessage, jsonSchemaValidator, Transport } from '@modelcontextprotocol/client';
import { version } from '../../package.json';
import { messageOf, ToolcribError } from '../base/errors';
import { LIMITS, LONGEST_TIMER_MS, MIB } from '../base/limits';
import { LineReader } from '../protocol/lines';
import type { ProgramRequest } from '../protocol/session-guest';
import type { ToolInfo } from './backend';
import type { Arguments } from './parameters';
import { isMcpResult, textResult, type McpResult } from './results';
import type { GuestProgram, SandboxGuest } from './sandbox-guest';

// The caller's signal is the time limit.
const NO_TIMEOUT = LONGEST_TIMER_MS;
// A server's output schema may hold a slow pattern, which must not run in the host.
const ACCEPT_ALL: jsonSchemaValidator = {
  getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
};

/** Lines of JSON to and from a program in a sandbox. */
class ProgramTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  ended: ToolcribError | undefined;

  constructor(
    private readonly name: string,
    private readonly program: GuestProgram,
  ) {}

  async start(): Promise<void> {
    void this.receive();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.program.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    this.program.stop();
  }

  private async receive(): Promise<void> {
    const lines = new LineReader(LIMITS.valueBytes, {
      onLine: (line) => this.deliver(line),
      onOverflow: () => {
        const message = `${this.name} sent more than ${LIMITS.valueBytes / MIB} MiB at once.`;
        this.ended = new ToolcribError('TOO_LARGE', message);
        this.program.stop();
      },
    });
    for (let text; (text = await this.program.read()) !== undefined;) {
      if (!this.ended) lines.push(Buffer.from(text));
    }
    const message = `The MCP server ${this.name} ended. ${this.program.stderrTail}`.trim();
    this.ended ??= new ToolcribError('CRASHED', message);
    this.onclose?.();
  }

  private deliver(line: string): void {
    try {
      this.onmessage?.(JSON.parse(line) as JSONRPCMessage);
    } catch {
      // Many servers print a banner among their messages.
    }
  }
}

/** The client of one stdio MCP server inside a sandbox. */
class McpConnection {
  private constructor(
    private readonly client: Client,
    private readonly transport: ProgramTransport,
  ) {}

  static async open(
    guest: SandboxGuest,
    name: string,
    request: ProgramRequest,
    signal: AbortSignal,
  ): Promise<McpConnection> {
    const transport = new ProgramTransport(name, await guest.open('startProgram', request));
    const { Client } = await import('@modelcontextprotocol/client');
    const client = new Client({ name: 'toolcrib', version }, { jsonSchemaValidator: ACCEPT_ALL });
    try {
      await client.connect(transport, { signal, timeout: NO_TIMEOUT });
    } catch (error) {
      await transport.close();
      throw transport.ended ?? error;
    }
    return new McpConnection(client, transport);
  }

  get alive(): boolean {
    return !this.transport.ended;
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
      if (this.transport.ended) throw this.transport.ended;
      return textResult(messageOf(error), true);
    }
  }

  close(): void {
    void this.transport.close();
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
