// Reading a database file through a descriptor, which moves no position and drops no lock.
import fs from 'node:fs';
import { PIECE_BYTES } from '../../protocol/sql-guest';
import { HEADER_BYTES, Summariser, type Summary } from './format';

// TypeScript has these from ES2024.
type Resizable = ArrayBuffer & { resize(bytes: number): void };
const Resizable = ArrayBuffer as unknown as new (
  bytes: number,
  options: { maxByteLength: number },
) => Resizable;

/** The part of `bytes` that the file has filled. */
export function readInto(bytes: Buffer, descriptor: number, position = 0): Buffer {
  let length = 0;
  for (let read = 1; read > 0 && length < bytes.length; length += read)
    read = fs.readSync(descriptor, bytes, length, bytes.length - length, position + length);
  return bytes.subarray(0, length);
}

/** The whole file, in memory that `takePiece` gives back at once, where a garbage collection would come too late. */
export function contentOf(descriptor: number): Buffer {
  const { size } = fs.fstatSync(descriptor);
  return readInto(Buffer.from(new Resizable(size, { maxByteLength: size }), 0, size), descriptor);
}

/** Cuts a piece off what `contentOf` gave, and all after it. */
export function takePiece({ buffer }: Uint8Array, index: number): Uint8Array {
  const start = index * PIECE_BYTES;
  const piece = new Uint8Array(buffer, start, Math.min(PIECE_BYTES, buffer.byteLength - start)).slice();
  (buffer as Resizable).resize(start);
  return piece;
}

/** Frees what `contentOf` gave. */
export function discard(content: Uint8Array | undefined): void {
  (content?.buffer as Resizable | undefined)?.resize(0);
}

export function summaryOf(descriptor: number): Summary {
  const summariser = new Summariser();
  const buffer = Buffer.allocUnsafe(PIECE_BYTES);
  for (let position = 0, length = PIECE_BYTES; length === PIECE_BYTES; position += length)
    length = summariser.add(readInto(buffer, descriptor, position)).length;
  return summariser.summary();
}

export const headerOf = (descriptor: number): Buffer => readInto(Buffer.alloc(HEADER_BYTES), descriptor);
