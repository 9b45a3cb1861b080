import type { Client, ClientOptions, JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { version } from '../../../package.json';
import { ToolcribError, tryOr } from '../../base/errors';
import { fieldsOf } from '../../base/json';
import { LIMITS, LONGEST_TIMER_MS, MIB } from '../../base/limits';
import { LineReader } from '../../protocol/lines';

/** The caller's signal is the time limit. */
export const NO_TIMEOUT = LONGEST_TIMER_MS;
const MOST_TRIES_IN_A_LINE = 8;

const CLIENT_OPTIONS: ClientOptions = {
  // A server's output schema may hold a slow pattern, which must not run in the host.
  jsonSchemaValidator: {
    getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
  },
  logger: {},
};

/** The standard input and output of a confined program. */
export interface Stdio {
  write(text: string): void;
  /** Its next output, or undefined once it has ended. */
  read(): Promise<string | Buffer | undefined>;
  stop(): void;
  whyEnded(): ToolcribError | Promise<ToolcribError>;
  /** Told of output that is no message. Many servers print a banner. */
  onNoise?(text: string): void;
}

/** Text that was printed without a line feed ends up in front of the next message. */
function split(line: string): { noise: string; message?: JSONRPCMessage } {
  for (let at = line.indexOf('{'), tries = 0; at >= 0 && tries < MOST_TRIES_IN_A_LINE; tries++) {
    const message = tryOr((): unknown => JSON.parse(line.slice(at)), undefined);
    if (fieldsOf(message).jsonrpc === '2.0')
      return { noise: line.slice(0, at), message: message as JSONRPCMessage };
    at = line.indexOf('{"', at + 1);
  }
  return { noise: line };
}

/** Lines of JSON to and from an MCP server in a sandbox. */
export class ServerLink {
  /** Set once no answer can come. */
  ended: ToolcribError | undefined;
  private transport: Transport | undefined;

  constructor(
    private readonly name: string,
    private readonly stdio: Stdio,
  ) {
    void this.receive();
  }

  /**
   * Tries the 2025 handshake first, because some servers of that time end or fall silent at a request that they do
   * not know. A server that refuses it is asked for the newer revision.
   */
  async connect(signal: AbortSignal | undefined, options?: ClientOptions): Promise<Client> {
    const { Client } = await import('@modelcontextprotocol/client');
    const attempt = async (mode: 'legacy' | 'auto') => {
      if (this.ended) throw this.ended;
      signal?.throwIfAborted();
      const settings = { ...CLIENT_OPTIONS, ...options, versionNegotiation: { mode } };
      const client = new Client({ name: 'toolcrib', version }, settings);
      await client.connect(this.newTransport(), { signal, timeout: NO_TIMEOUT });
      return client;
    };
    try {
      return await attempt('legacy').catch(() => attempt('auto'));
    } catch (error) {
      throw this.ended ?? error;
    }
  }

  /** A client closes its transport when a handshake fails, which must not end the server. */
  private newTransport(): Transport {
    const transport: Transport = {
      start: async () => undefined,
      send: async (message) => {
        if (this.ended) throw this.ended;
        this.stdio.write(`${JSON.stringify(message)}\n`);
      },
      close: async () => transport.onclose?.(),
    };
    return (this.transport = transport);
  }

  private async receive(): Promise<void> {
    const lines = new LineReader(LIMITS.valueBytes, {
      onLine: (line) => {
        const { noise, message } = split(line);
        if (noise) this.stdio.onNoise?.(noise);
        if (message) tryOr(() => this.transport?.onmessage?.(message), undefined);
      },
      onOverflow: () => {
        const message = `${this.name} sent more than ${LIMITS.valueBytes / MIB} MiB at once.`;
        this.ended = new ToolcribError('TOO_LARGE', message);
        this.stdio.stop();
      },
    });
    for (let output; (output = await this.stdio.read()) !== undefined;) {
      if (!this.ended) lines.push(Buffer.from(output));
    }
    lines.endLine();
    this.ended ??= await this.stdio.whyEnded();
    this.transport?.onclose?.();
  }
}
