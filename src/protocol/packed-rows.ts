// Rows to import, in a form from which SQLite takes text as it lies. Each row is its length in bytes, then for each
// value a tag and, little-endian: nothing, a double, a 64-bit integer, or a length and UTF-8.

export const TAG = { null: 0, number: 1, bigint: 2, text: 3 } as const;
export const LENGTH_BYTES = 4;
export const NUMBER_BYTES = 8;

// Up to this length a loop over ASCII beats a call into Node's UTF-8 code.
const SHORT_TEXT = 64;

type Row = (null | number | bigint | string)[];

/** The most bytes that the row can take. */
export function packedSizeOf(row: Row): number {
  let size = LENGTH_BYTES;
  for (const value of row)
    size += 1 + (typeof value === 'string' ? LENGTH_BYTES + 3 * value.length : NUMBER_BYTES);
  return size;
}

/** @returns how many bytes it took */
function writeText(bytes: Buffer, text: string, start: number): number {
  if (text.length > SHORT_TEXT) return bytes.write(text, start);
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 0x80) return bytes.write(text, start);
    bytes[start + at] = code;
  }
  return text.length;
}

/** `size` is the sum of the rows' `packedSizeOf`. */
export function packRows(rows: Row[], size: number): Uint8Array {
  const bytes = Buffer.allocUnsafe(size);
  const view = new DataView(bytes.buffer, bytes.byteOffset, size);
  let at = 0;
  for (const row of rows) {
    const start = at;
    at += LENGTH_BYTES;
    for (const value of row) {
      if (value === null) bytes[at++] = TAG.null;
      else if (typeof value === 'string') {
        bytes[at++] = TAG.text;
        const length = writeText(bytes, value, at + LENGTH_BYTES);
        view.setUint32(at, length, true);
        at += LENGTH_BYTES + length;
      } else {
        bytes[at++] = typeof value === 'number' ? TAG.number : TAG.bigint;
        if (typeof value === 'number') view.setFloat64(at, value, true);
        else view.setBigInt64(at, value, true);
        at += NUMBER_BYTES;
      }
    }
    view.setUint32(start, at - start, true);
  }
  return new Uint8Array(bytes.subarray(0, at));
}
