import { ToolcribError } from '../../../base/errors';
import { LENGTH_BYTES, NUMBER_BYTES, TAG } from '../../../protocol/packed-rows';
import type { Binding, SqliteWasm } from './handle';
import { SQLITE, type Pointer } from './sqlite';

/** Lends `use` a binding for each of the packed rows, which lie in SQLite's memory meanwhile. */
export async function withPackedBindings<T>(
  { c, heap, values }: SqliteWasm,
  bytes: Uint8Array,
  use: (bindings: Binding[]) => Promise<T>,
): Promise<T> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const base = heap.allocate(bytes);
  if (base === 0) throw new ToolcribError('OUT_OF_MEMORY', 'SQLite ran out of memory.');

  function bindRow(statement: Pointer, start: number): void {
    const end = start + view.getUint32(start, true);
    for (let at = start + LENGTH_BYTES, index = 1; at < end; index++) {
      const tag = bytes[at++];
      if (tag === TAG.text) {
        const length = view.getUint32(at, true);
        c._sqlite3_bind_text(statement, index, base + at + LENGTH_BYTES, length, SQLITE.static);
        at += LENGTH_BYTES + length;
      } else if (tag !== TAG.null) {
        values.bind(
          statement,
          index,
          tag === TAG.number ? view.getFloat64(at, true) : view.getBigInt64(at, true),
        );
        at += NUMBER_BYTES;
      }
    }
  }

  try {
    const starts = [];
    for (let at = 0; at < bytes.length; at += view.getUint32(at, true)) starts.push(at);
    return await use(starts.map((start) => (statement) => bindRow(statement, start)));
  } finally {
    c._free(base);
  }
}
