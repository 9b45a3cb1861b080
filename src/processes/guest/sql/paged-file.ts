import { PIECE_BYTES } from '../../../protocol/sql-guest';

/** How many pieces are kept that could be fetched again, and have been needed only once. */
const RECENT_PIECES = 32;

type Fetch = (index: number) => Uint8Array;

/** A file in memory, in pieces. It grows without a copy, and fetches each piece of its first content when it is needed. */
export class PagedFile {
  private pieces: (Uint8Array | undefined)[] = [];
  /** The pieces that a snapshot has too, so that a write must copy them first. */
  private shared = new WeakSet<Uint8Array>();
  /** Unchanged pieces that were fetched once, oldest first. Few are kept, so one pass over a file takes little memory. */
  private recent = new Set<number>();
  /** A piece that is needed again after it was dropped is kept for good. */
  private dropped = new Set<number>();
  /** How much of the file `fetch` stands for. The rest begins as zeros. */
  private fetchedBytes: number;

  constructor(
    public size = 0,
    private fetch?: Fetch,
    /** Whether a piece can be fetched at any time, and more than once. */
    readonly isOnDemand = false,
  ) {
    this.fetchedBytes = size;
  }

  /** Not a copy, and only to be read. Throws where it cannot be fetched. */
  piece(index: number): Uint8Array {
    const kept = this.pieces[index];
    if (kept) return kept;
    const piece = (this.pieces[index] = this.load(index));
    if (this.isOnDemand && !this.dropped.has(index)) this.recent.add(index);
    if (this.recent.size > RECENT_PIECES) {
      const [oldest = 0] = this.recent;
      this.recent.delete(oldest);
      this.dropped.add(oldest);
      this.pieces[oldest] = undefined;
    }
    return piece;
  }

  /** From the end, so that the sender can shrink its own copy meanwhile. */
  fetchAll(): void {
    for (let index = Math.ceil(this.fetchedBytes / PIECE_BYTES) - 1; index >= 0; index--) this.piece(index);
  }

  /** @returns how many bytes there were */
  read(target: Uint8Array, position: number): number {
    const length = Math.max(0, Math.min(target.length, this.size - position));
    this.eachPart('piece', position, length, (part, at) => target.set(part, at));
    return length;
  }

  write(source: Uint8Array, position: number): number {
    this.eachPart('ownPiece', position, source.length, (part, at) =>
      part.set(source.subarray(at, at + part.length)),
    );
    this.size = Math.max(this.size, position + source.length);
    return source.length;
  }

  resize(size: number): void {
    this.pieces.length = Math.ceil(size / PIECE_BYTES);
    const last = Math.floor(size / PIECE_BYTES);
    if (this.pieces[last]) this.ownPiece(last).fill(0, size % PIECE_BYTES);
    this.fetchedBytes = Math.min(this.fetchedBytes, size);
    this.size = size;
  }

  /** The file as it is now. It takes memory only as the two come to differ. */
  snapshot(): PagedFile {
    for (const piece of this.pieces) if (piece) this.shared.add(piece);
    return Object.assign(new PagedFile(), this, { pieces: [...this.pieces], recent: new Set(this.recent) });
  }

  /** `other` must not be used afterwards. */
  takeOver(other: PagedFile): void {
    Object.assign(this, other);
  }

  private ownPiece(index: number): Uint8Array {
    const piece = this.piece(index);
    this.recent.delete(index);
    return this.shared.has(piece) ? (this.pieces[index] = new Uint8Array(piece)) : piece;
  }

  private load(index: number): Uint8Array {
    const wanted = this.fetchedBytes - index * PIECE_BYTES;
    if (wanted >= PIECE_BYTES) return this.fetch!(index);
    const piece = new Uint8Array(PIECE_BYTES);
    if (wanted > 0) piece.set(this.fetch!(index).subarray(0, wanted));
    return piece;
  }

  private eachPart(
    get: 'piece' | 'ownPiece',
    position: number,
    length: number,
    use: (part: Uint8Array, at: number) => void,
  ): void {
    for (let at = 0; at < length;) {
      const start = (position + at) % PIECE_BYTES;
      const part = this[get](Math.floor((position + at) / PIECE_BYTES)).subarray(start, start + length - at);
      use(part, at);
      at += part.length;
    }
  }
}
