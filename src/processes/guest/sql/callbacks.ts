import type { SqlValue } from '../../../model/sql';
import type { Handle, SqliteWasm } from './handle';
import { SQLITE, type Pointer } from './sqlite';

/** What SQLite calls: `call` for a scalar function, `step` and `final` for an aggregate. None removes it. */
export interface Callbacks {
  call?: Pointer;
  step?: Pointer;
  final?: Pointer;
}

export function register(
  { c }: SqliteWasm,
  handle: Handle,
  name: string,
  flags: number,
  callbacks: Callbacks,
): void {
  const { call = 0, step = 0, final = 0 } = callbacks;
  const text = c.stringToNewUTF8(name);
  c._sqlite3_create_function_v2(handle.pointer, text, -1, SQLITE.utf8 | flags, 0, call, step, final, 0);
  c._free(text);
}

export function argumentsAt({ heap, values }: SqliteWasm, list: Pointer, count: number): SqlValue[] {
  const all: SqlValue[] = [];
  for (let index = 0; index < count; index++) all.push(values.argument(heap.pointerAt(list + 4 * index)));
  return all;
}
