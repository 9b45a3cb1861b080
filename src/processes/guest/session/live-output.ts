import { StringDecoder } from 'node:string_decoder';

const PAUSE_MS = 100;

/** Passes a stream on as it comes: whole lines at once, and an unfinished one after a pause. */
export class LiveOutput {
  private readonly decoder = new StringDecoder();
  private unfinished = '';
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly send: (lines: string) => void) {}

  add(bytes: Buffer): void {
    const text = this.unfinished + this.decoder.write(bytes);
    const end = text.lastIndexOf('\n');
    this.unfinished = '';
    if (end >= 0) {
      this.flush();
      this.send(text.slice(0, end));
    }
    this.unfinished = text.slice(end + 1);
    if (this.unfinished) this.timer ??= setTimeout(() => this.flush(), PAUSE_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.unfinished) this.send(this.unfinished);
    this.unfinished = '';
  }
}
