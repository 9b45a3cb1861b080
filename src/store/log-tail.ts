import { LIMITS } from '../base/limits';
import type { LogEntry } from '../model/outcome';
import type { Logs } from '../protocol/panel';

const sizeOf = (entry: LogEntry) => Buffer.byteLength(JSON.stringify(entry));

/** The end of a call's logs: as many entries as fit in `maxBytes` of JSON. */
export class LogTail {
  private kept: { entry: LogEntry; bytes: number }[] = [];
  /** Entries before this index are dropped, and are cleared away in batches. */
  private start = 0;
  private bytes = 0;
  private dropped = 0;

  constructor(private readonly maxBytes: number = LIMITS.logBytes) {}

  add({ level, message }: LogEntry): void {
    let entry = { level, message };
    let bytes = sizeOf(entry);
    while (bytes > this.maxBytes && entry.message.length > 2) {
      const length = Math.floor((entry.message.length * this.maxBytes * 0.95) / bytes);
      entry = { level, message: `…${entry.message.slice(-Math.max(length - 1, 1))}` };
      bytes = sizeOf(entry);
    }
    this.kept.push({ entry, bytes });
    this.bytes += bytes;
    for (; this.bytes > this.maxBytes; this.dropped++) this.bytes -= this.kept[this.start++]!.bytes;
    if (this.start * 2 > this.kept.length) [this.kept, this.start] = [this.kept.slice(this.start), 0];
  }

  last(count: number): LogEntry[] {
    return this.kept.slice(Math.max(this.start, this.kept.length - count)).map(({ entry }) => entry);
  }

  get logs(): Logs {
    return { entries: this.last(Infinity), dropped: this.dropped };
  }
}
