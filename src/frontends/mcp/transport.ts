import type { Readable, Writable } from 'node:stream';
import {
  parseJSONRPCMessage,
  ProtocolErrorCode,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/server';
import { MIB } from '../../base/limits';
import { EDGE_BYTES, LineReader } from '../../protocol/lines';
import { MCP_LIMITS } from './limits';

const TOO_LARGE = `TOO_LARGE: The request is over the limit of ${MCP_LIMITS.requestBytes / MIB} MiB. Pass large data through a file.`;
const ID = String.raw`"id"\s*:\s*(-?(?:0|[1-9]\d*)|"[ !#-[\]-~]*")`;
const SHORT_FIELD = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"`;
const ID_FIRST = new RegExp(String.raw`^\s*\{\s*(?:${SHORT_FIELD}\s*,\s*)*${ID}\s*[,}]`);
const ID_LAST = new RegExp(String.raw`,\s*${ID}(?:\s*,\s*${SHORT_FIELD})*\s*\}\s*$`);

/** Finds the id of a request that cannot be parsed. It stands before or after the parameters. */
function idIn(head: string, tail: string): string | number | undefined {
  const id = (ID_FIRST.exec(head) ?? ID_LAST.exec(tail))?.[1];
  return id === undefined ? undefined : (JSON.parse(id) as string | number);
}

/** Unlike the SDK's own transport, this one answers a broken or oversized request and goes on serving. */
export class StdioTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onerror?: Transport['onerror'];
  onclose?: Transport['onclose'];
  private onClosed?: () => void;
  readonly closed = new Promise<void>((resolve) => (this.onClosed = resolve));
  private readonly unanswered = new Set<unknown>();
  /** Set once the input has ended. */
  private grace: NodeJS.Timeout | undefined;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
  ) {}

  async start(): Promise<void> {
    const lines = new LineReader(MCP_LIMITS.requestBytes, {
      onLine: (line) => this.receive(line),
      onOversizedLine: (head, tail) =>
        this.refuse(idIn(head, tail), ProtocolErrorCode.InvalidRequest, TOO_LARGE),
    });
    const ended = () => {
      lines.endLine();
      this.grace ??= setTimeout(() => void this.close(), this.unanswered.size > 0 ? MCP_LIMITS.graceMs : 0);
    };
    this.input
      .on('data', (chunk: Buffer) => lines.push(chunk))
      .on('end', ended)
      .on('error', ended);
    this.output.on('error', () => void this.close());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const isChatter = 'method' in message && /^notifications\/(progress|message)$/.test(message.method);
    if (isChatter && this.output.writableLength > MCP_LIMITS.unreadBytes) return;
    this.output.write(`${JSON.stringify(message)}\n`);
    if (!('method' in message)) this.unanswered.delete(message.id);
    if (this.grace && this.unanswered.size === 0) await this.close();
  }

  async close(): Promise<void> {
    const { onclose } = this;
    this.onclose = undefined;
    clearTimeout(this.grace);
    this.input.destroy();
    onclose?.();
    this.onClosed?.();
  }

  private receive(line: string): void {
    let message;
    try {
      message = parseJSONRPCMessage(JSON.parse(line));
    } catch (error) {
      const id = idIn(line.slice(0, EDGE_BYTES), line.slice(-EDGE_BYTES));
      const code =
        error instanceof SyntaxError ? ProtocolErrorCode.ParseError : ProtocolErrorCode.InvalidRequest;
      return this.refuse(id, code, 'Each line must be one JSON-RPC 2.0 message.');
    }
    // A subscription is never answered while it lasts.
    if ('method' in message && 'id' in message && message.method !== 'subscriptions/listen')
      this.unanswered.add(message.id);
    else if ('method' in message && message.method === 'notifications/cancelled')
      this.unanswered.delete(message.params?.requestId);
    this.onmessage?.(message);
  }

  private refuse(id: string | number | undefined, code: number, message: string): void {
    void this.send({ jsonrpc: '2.0', id, error: { code, message } });
  }
}
