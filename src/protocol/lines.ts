const LINE_FEED = 0x0a;
/** How much is kept from each end of a line that is over the limit. */
export const EDGE_BYTES = 512;

export interface LineHandlers {
  /** Trimmed, and never empty. */
  onLine(line: string): void;
  /** Once for each line, as soon as it passes the limit. */
  onOverflow?(): void;
  /** At the end of such a line, with its first and last characters. */
  onOversizedLine?(head: string, tail: string): void;
}

/** Splits MCP's stdio stream into lines. Unlike the SDK's reader, it skips a line over the limit and goes on. */
export class LineReader {
  private chunks: Buffer[] = [];
  private bytes = 0;
  private oversizedHead: string | undefined;

  constructor(
    private readonly limitBytes: number,
    private readonly handlers: LineHandlers,
  ) {}

  push(chunk: Buffer): void {
    let rest = chunk;
    for (let end; (end = rest.indexOf(LINE_FEED)) >= 0; rest = rest.subarray(end + 1)) {
      this.append(rest.subarray(0, end));
      this.endLine();
    }
    if (rest.length > 0) this.append(rest);
  }

  /** Call it when the stream ends, since its last line may lack a line feed. */
  endLine(): void {
    const head = this.oversizedHead;
    const line = Buffer.concat(this.chunks).toString().trim();
    this.chunks = [];
    this.bytes = 0;
    this.oversizedHead = undefined;
    if (head !== undefined) this.handlers.onOversizedLine?.(head, line);
    else if (line) this.handlers.onLine(line);
  }

  private append(part: Buffer): void {
    this.chunks.push(part);
    this.bytes += part.length;
    if (this.bytes <= this.limitBytes) return;
    const all = Buffer.concat(this.chunks);
    if (this.oversizedHead === undefined) this.handlers.onOverflow?.();
    this.oversizedHead ??= all.toString('utf8', 0, EDGE_BYTES);
    // A copy, so that the rest can be freed.
    this.chunks = [Buffer.from(all.subarray(-EDGE_BYTES))];
  }
}
