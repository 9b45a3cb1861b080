import type { Readable, Writable } from 'node:stream';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { MIB } from '../../base/limits';
import { MCP_LIMITS } from './limits';

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
const LINE_FEED = 0x0a;
const EDGE_BYTES = 512;
const ID = String.raw`"id"\s*:\s*(-?(?:0|[1-9]\d*)|"[ !#-[\]-~]*")`;
const SHORT_FIELD = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"`;
const ID_FIRST = new RegExp(String.raw`^\s*\{\s*(?:${SHORT_FIELD}\s*,\s*)*${ID}\s*[,}]`);
const ID_LAST = new RegExp(String.raw`,\s*${ID}(?:\s*,\s*${SHORT_FIELD})*\s*\}\s*$`);

/** The id of a request that cannot be read whole stands before or after its parameters. */
function idIn(head: string, tail: string): string | number | undefined {
  const id = (ID_FIRST.exec(head) ?? ID_LAST.exec(tail))?.[1];
  return id === undefined ? undefined : (JSON.parse(id) as string | number);
}

export interface Intake {
  /** Throws for JSON that is no message. */
  check(json: unknown): JSONRPCMessage;
  /** Sees each message first, and says whether it has dealt with it. */
  take(message: JSONRPCMessage): boolean;
}

/** One message a line. Unlike the SDK's own, it answers a broken or oversized request and goes on serving. */
export class LineTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onerror?: Transport['onerror'];
  onclose?: Transport['onclose'];
  private chunks: Buffer[] = [];
  private bytes = 0;
  /** The start of a line that is over the limit. Only its end is kept besides. */
  private oversizedHead: string | undefined;
  private readonly unanswered = new Set<unknown>();
  private grace: NodeJS.Timeout | undefined;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly intake: Intake,
  ) {}

  async start(): Promise<void> {
    const ended = () => {
      if (this.bytes > 0) this.endLine();
      this.grace ??= setTimeout(() => void this.close(), this.unanswered.size > 0 ? MCP_LIMITS.graceMs : 0);
    };
    this.input
      .on('data', (chunk: Buffer) => this.read(chunk))
      .on('end', ended)
      .on('error', ended);
    this.output.on('error', () => void this.close());
  }

  async send(message: JSONRPCMessage): Promise<void> {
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
  }

  private read(chunk: Buffer): void {
    let start = 0;
    for (
      let end = chunk.indexOf(LINE_FEED);
      end >= 0;
      start = end + 1, end = chunk.indexOf(LINE_FEED, start)
    ) {
      this.keep(chunk.subarray(start, end));
      this.endLine();
    }
    if (start < chunk.length) this.keep(chunk.subarray(start));
  }

  private keep(part: Buffer): void {
    this.chunks.push(part);
    this.bytes += part.length;
    if (this.bytes <= MCP_LIMITS.requestBytes) return;
    const all = Buffer.concat(this.chunks);
    this.oversizedHead ??= all.toString('utf8', 0, EDGE_BYTES);
    this.chunks = [Buffer.from(all.subarray(-EDGE_BYTES))];
  }

  private endLine(): void {
    const { chunks, oversizedHead: head } = this;
    const line = (chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks)).toString().trim();
    this.chunks = [];
    this.bytes = 0;
    this.oversizedHead = undefined;
    if (head !== undefined) {
      const cause = `TOO_LARGE: The request is over the limit of ${MCP_LIMITS.requestBytes / MIB} MiB.`;
      return this.refuse(idIn(head, line), INVALID_REQUEST, `${cause} Pass large data through a file.`);
    }
    if (line === '') return;
    let message;
    try {
      message = this.intake.check(JSON.parse(line));
    } catch (error) {
      const id = idIn(line.slice(0, EDGE_BYTES), line.slice(-EDGE_BYTES));
      const code = error instanceof SyntaxError ? PARSE_ERROR : INVALID_REQUEST;
      return this.refuse(id, code, 'Each line must be one JSON-RPC 2.0 message.');
    }
    if ('method' in message && 'id' in message) this.unanswered.add(message.id);
    else if ('method' in message && message.method === 'notifications/cancelled')
      this.unanswered.delete(message.params?.requestId);
    if (!this.intake.take(message)) this.onmessage?.(message);
  }

  private refuse(id: string | number | undefined, code: number, message: string): void {
    void this.send({ jsonrpc: '2.0', id, error: { code, message } });
  }
}
