import fs from 'node:fs';
import path from 'node:path';
import v8 from 'node:v8';
import initSqlJs, { type SqlJsStatic } from 'sql.js';
import { Heap } from './heap';

type Instance = { exports: Record<string, unknown> };
type Memory = { buffer: ArrayBuffer };

// TypeScript declares this global only among the browser's.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => Instance;
  Memory: new () => Memory;
};

export type Pointer = number;

export const SQLITE = {
  ok: 0,
  noMemory: 7,
  corrupt: 11,
  tooBig: 18,
  notADatabase: 26,
  row: 100,
  done: 101,
  integer: 1,
  real: 2,
  text: 3,
  blob: 4,
  utf8: 1,
  deterministic: 0x800,
  /** A function that no view or trigger of a database may call. */
  directOnly: 0x80000,
  /** As a destructor: SQLite makes its own copy. */
  transient: -1,
  /** As a destructor: the bytes outlast the statement. */
  static: 0,
} as const;

type Sqlite3Function =
  | `backup_${'init' | 'step' | 'finish'}`
  | `bind_${'blob' | 'double' | 'int' | 'text'}`
  | `column_${'blob' | 'bytes' | 'count' | 'double' | 'name' | 'text' | 'type'}`
  | `result_${'blob' | 'double' | 'error' | 'int' | 'null' | 'text'}`
  | `value_${'blob' | 'bytes' | 'double' | 'text' | 'type'}`
  | 'aggregate_context'
  | 'changes'
  | 'clear_bindings'
  | 'create_function_v2'
  | 'errmsg'
  | 'extended_errcode'
  | 'finalize'
  | 'prepare_v2'
  | 'reset'
  | 'step';

/** SQLite's C functions. sql.js's own wrappers round 64-bit integers and make whole numbers REAL. */
export type CApi = Record<`_sqlite3_${Sqlite3Function}`, (...args: number[]) => number> & {
  _sqlite3_bind_int64(statement: Pointer, index: number, value: bigint): number;
  _sqlite3_result_int64(context: Pointer, value: bigint): void;
  _malloc(bytes: number): Pointer;
  _free(pointer: Pointer): void;
  addFunction(callback: (...args: number[]) => void, signature: string): Pointer;
  stringToNewUTF8(text: string): Pointer;
  Database: SqlJsStatic['Database'];
};

export interface Sqlite {
  c: CApi;
  heap: Heap;
}

/** By V8's version, in Node 20 and 22. sql.js is built for size, and inlining its small functions saves an eighth. */
const INLINING_FLAGS: Record<string, string> = {
  '11.3': '--wasm-inlining',
  '12.4': '--experimental-wasm-inlining',
};

export async function loadSqlite(): Promise<Sqlite> {
  const inlining = INLINING_FLAGS[process.versions.v8.split('.', 2).join('.')];
  if (inlining && !process.versions.electron) v8.setFlagsFromString(inlining);
  const module = new WebAssembly.Module(fs.readFileSync(path.join(__dirname, 'sqlite.wasm')));
  let memory: Memory | undefined;
  const settings = {
    // With them, log(100) would be 4.6.
    useOldExtensionFunctions: false,
    instantiateWasm(imports: object, receive: (instance: Instance) => void) {
      const instance = new WebAssembly.Instance(module, imports);
      memory = Object.values(instance.exports).find((item) => item instanceof WebAssembly.Memory);
      receive(instance);
    },
  };
  const c = (await initSqlJs(settings as object)) as unknown as CApi;
  return { c, heap: new Heap(memory!, c) };
}
