// Up to this length a loop over ASCII beats a call into Node's UTF-8 code.
const SHORT_TEXT = 32;
const FIRST_SCRATCH_BYTES = 64 * 1024;

interface Allocator {
  _malloc(bytes: number): number;
  _free(pointer: number): void;
}

/** Moves text and bytes in and out of SQLite's memory. It runs for every value, so it allocates little. */
export class Heap {
  /** Where `putText` and `putBytes` wrote last. It is good until the next of them. */
  scratch = 0;
  private scratchBytes = 0;
  private bytes: Buffer;
  private words: Uint32Array;
  private readonly codes = Array.from({ length: SHORT_TEXT + 1 }, (_, length) =>
    Array.from({ length }, () => 0),
  );

  constructor(
    private readonly memory: { buffer: ArrayBuffer },
    private readonly allocator: Allocator,
  ) {
    this.bytes = Buffer.from(memory.buffer);
    this.words = new Uint32Array(memory.buffer);
    this.reserve(FIRST_SCRATCH_BYTES);
  }

  pointerAt(address: number): number {
    return this.words[address >>> 2] ?? (this.view(), this.words[address >>> 2]!);
  }

  text(start: number, length: number): string {
    const bytes = this.view();
    if (length <= SHORT_TEXT) {
      const codes = this.codes[length]!;
      let all = 0;
      for (let at = 0; at < length; at++) all |= codes[at] = bytes[start + at]!;
      if (all < 0x80) return String.fromCharCode.apply(null, codes);
    }
    return bytes.toString('utf8', start, start + length);
  }

  terminatedText(start: number): string {
    let end = start;
    for (const bytes = this.view(); bytes[end];) end++;
    return this.text(start, end - start);
  }

  copyOf(start: number, length: number): Uint8Array {
    return new Uint8Array(this.view().subarray(start, start + length));
  }

  /** @returns its length in bytes */
  putText(text: string): number {
    const { length } = text;
    if (length <= SHORT_TEXT) {
      const bytes = this.view();
      const start = this.scratch;
      let all = 0;
      for (let at = 0; at < length; at++) all |= bytes[start + at] = text.charCodeAt(at);
      if (all < 0x80) return length;
    }
    if (length * 3 > this.scratchBytes) this.reserve(Buffer.byteLength(text));
    return this.view().write(text, this.scratch, this.scratchBytes);
  }

  putBytes(source: Uint8Array): number {
    this.reserve(source.length);
    this.view().set(source, this.scratch);
    return source.length;
  }

  private reserve(bytes: number): void {
    if (bytes <= this.scratchBytes) return;
    const larger = this.allocator._malloc(bytes);
    if (larger === 0) throw new RangeError(`There is no memory for a value of ${bytes} bytes.`);
    this.allocator._free(this.scratch);
    [this.scratch, this.scratchBytes] = [larger, bytes];
  }

  /** When the memory grows, the old views become empty. */
  private view(): Buffer {
    if (this.bytes.length === 0) {
      this.bytes = Buffer.from(this.memory.buffer);
      this.words = new Uint32Array(this.memory.buffer);
    }
    return this.bytes;
  }
}
