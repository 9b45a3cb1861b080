import vm from 'node:vm';

// Up to this length a loop over ASCII beats a call into Node's UTF-8 code.
const SHORT_TEXT = 32;
const FIRST_SCRATCH_BYTES = 64 * 1024;

interface Allocator {
  _malloc(bytes: number): number;
  _free(pointer: number): void;
}

type AsciiReader = (bytes: Uint8Array, start: number) => string | undefined;

/** Written out for each length: a call with its arguments in place is twice as quick as one with a list of them. */
function asciiReader(length: number): AsciiReader {
  const codes = Array.from({ length }, (_, at) => `code${at}`);
  const body = `${codes.map((code, at) => `const ${code} = bytes[start + ${at}];`).join('')}
    return (${[0, ...codes].join('|')}) < 0x80 ? String.fromCharCode(${codes.join()}) : undefined;`;
  return vm.compileFunction(body, ['bytes', 'start']) as AsciiReader;
}

/** Moves text and bytes in and out of SQLite's memory. It runs for every value, so it allocates little. */
export class Heap {
  /** Where `putText` and `putBytes` wrote last. It is good until the next of them. */
  scratch = 0;
  private scratchBytes = 0;
  private bytes: Buffer;
  private wordView: Int32Array;
  private readonly asciiReaders = Array.from({ length: SHORT_TEXT + 1 }, (_, length) => asciiReader(length));

  constructor(
    private readonly memory: { buffer: ArrayBuffer },
    private readonly allocator: Allocator,
  ) {
    this.bytes = Buffer.from(memory.buffer);
    this.wordView = new Int32Array(memory.buffer);
    this.reserve(FIRST_SCRATCH_BYTES);
  }

  pointerAt(address: number): number {
    return this.words()[address >>> 2]!;
  }

  /** Good until the next call into SQLite. */
  words(): Int32Array {
    this.view();
    return this.wordView;
  }

  text(start: number, length: number): string {
    const bytes = this.view();
    const short = length <= SHORT_TEXT ? this.asciiReaders[length]!(bytes, start) : undefined;
    return short ?? bytes.toString('utf8', start, start + length);
  }

  terminatedText(start: number): string {
    let end = start;
    for (const bytes = this.view(); bytes[end];) end++;
    return this.text(start, end - start);
  }

  copyOf(start: number, length: number): Uint8Array {
    return new Uint8Array(this.view().subarray(start, start + length));
  }

  /** Writes short ASCII text with no NUL, and a NUL after it. @returns whether `text` is such */
  putPlainText(text: string): boolean {
    const { length } = text;
    if (length > SHORT_TEXT) return false;
    const bytes = this.view();
    const start = this.scratch;
    for (let at = 0; at < length; at++) {
      const code = text.charCodeAt(at);
      if (code === 0 || code >= 0x80) return false;
      bytes[start + at] = code;
    }
    bytes[start + length] = 0;
    return true;
  }

  /** @returns its length in bytes */
  putText(text: string): number {
    const { length } = text;
    if (this.putPlainText(text)) return length;
    if (length * 3 > this.scratchBytes) this.reserve(Buffer.byteLength(text));
    return this.view().write(text, this.scratch, this.scratchBytes);
  }

  putBytes(source: Uint8Array): number {
    this.reserve(source.length);
    this.view().set(source, this.scratch);
    return source.length;
  }

  /** A copy, which the caller frees. Zero where there is no memory. */
  allocate(source: Uint8Array): number {
    const pointer = this.allocator._malloc(source.length);
    if (pointer !== 0) this.view().set(source, pointer);
    return pointer;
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
      this.wordView = new Int32Array(this.memory.buffer);
    }
    return this.bytes;
  }
}
