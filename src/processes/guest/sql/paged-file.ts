import { PIECE_BYTES } from '../../../protocol/sql-guest';

type Fetch = (index: number) => Uint8Array;

/** A file in memory, in pieces. It grows without a copy, and fetches each piece of its first content when it is needed. */
export class PagedFile {
  private pieces: (Uint8Array | undefined)[] = [];
  /** How much of the file `fetch` stands for. The rest begins as zeros. */
  private fetchedBytes: number;

  constructor(
    public size = 0,
    private fetch?: Fetch,
  ) {
    this.fetchedBytes = size;
  }

  /** Not a copy. Throws where it cannot be fetched. */
  piece(index: number): Uint8Array {
    return (this.pieces[index] ??= this.load(index));
  }

  /** From the end, so that the sender can shrink its own copy meanwhile. */
  fetchAll(): void {
    for (let index = Math.ceil(this.fetchedBytes / PIECE_BYTES) - 1; index >= 0; index--) this.piece(index);
  }

  /** @returns how many bytes there were */
  read(target: Uint8Array, position: number): number {
    const length = Math.max(0, Math.min(target.length, this.size - position));
    this.eachPart(position, length, (part, at) => target.set(part, at));
    return length;
  }

  write(source: Uint8Array, position: number): number {
    this.eachPart(position, source.length, (part, at) => part.set(source.subarray(at, at + part.length)));
    this.size = Math.max(this.size, position + source.length);
    return source.length;
  }

  resize(size: number): void {
    this.pieces.length = Math.ceil(size / PIECE_BYTES);
    this.pieces[Math.floor(size / PIECE_BYTES)]?.fill(0, size % PIECE_BYTES);
    this.fetchedBytes = Math.min(this.fetchedBytes, size);
    this.size = size;
  }

  /** `other` must not be used afterwards. */
  takeOver(other: PagedFile): void {
    Object.assign(this, other);
  }

  private load(index: number): Uint8Array {
    const wanted = this.fetchedBytes - index * PIECE_BYTES;
    if (wanted >= PIECE_BYTES) return this.fetch!(index);
    const piece = new Uint8Array(PIECE_BYTES);
    if (wanted > 0) piece.set(this.fetch!(index).subarray(0, wanted));
    return piece;
  }

  private eachPart(position: number, length: number, use: (part: Uint8Array, at: number) => void): void {
    for (let at = 0; at < length;) {
      const start = (position + at) % PIECE_BYTES;
      const part = this.piece(Math.floor((position + at) / PIECE_BYTES)).subarray(start, start + length - at);
      use(part, at);
      at += part.length;
    }
  }
}
