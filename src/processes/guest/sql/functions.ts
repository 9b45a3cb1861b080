import type { SqlValue } from '../../../model/sql';
import { arityFault, type Arity, type Declaration } from '../../../protocol/sql-guest';
import type { Handle, Library } from './handle';
import { regexpFunction } from './regexp';
import { SQLITE, type Pointer } from './sqlite';

export interface Implementation {
  call(...args: SqlValue[]): unknown;
  arity: Arity;
  /** The user's files that it has loaded. */
  files(): string[];
}

/** A function's name, and the one callback that SQLite has for it however often its code changes. */
export interface FunctionEntry {
  declaration: Declaration;
  callback: Pointer;
  /** Absent until a statement calls it. */
  implementation?: Implementation;
}

/** Why a function ended a statement. Without `thrown` or `misuse`, its code has yet to be loaded. */
export interface Fault {
  entry: FunctionEntry;
  thrown?: { value: unknown };
  misuse?: string;
}

const BUILT_IN = -1;
const REGEXP: Declaration = { name: 'regexp', deterministic: true, version: BUILT_IN };

/** The JavaScript functions that SQL can call. */
export class Functions {
  private readonly entries = new Map<string, FunctionEntry>();
  private declared = new Set<string>();
  private fault: Fault | undefined;

  constructor(
    private readonly library: Library,
    private readonly handle: Handle,
  ) {
    this.declare([]);
  }

  has(name: string): boolean {
    return this.declared.has(name.toLowerCase());
  }

  takeFault(): Fault | undefined {
    const { fault } = this;
    this.fault = undefined;
    return fault;
  }

  /** @returns the names whose code has changed */
  declare(udfs: Declaration[]): string[] {
    const wanted = new Map([REGEXP, ...udfs].map((udf) => [udf.name.toLowerCase(), udf]));
    for (const key of this.declared)
      if (!wanted.has(key)) this.register(this.entries.get(key)!.declaration, 0);
    const changed: string[] = [];
    for (const [key, declaration] of wanted) {
      const known = this.entries.get(key);
      const isSame = known?.declaration.version === declaration.version;
      if (isSame && this.declared.has(key)) continue;
      if (known && !isSame) changed.push(declaration.name);
      const entry = known ?? this.newEntry(declaration);
      entry.declaration = declaration;
      entry.implementation = declaration === REGEXP ? regexpFunction() : undefined;
      this.entries.set(key, entry);
      this.register(declaration, entry.callback);
    }
    this.declared = new Set(wanted.keys());
    return changed;
  }

  private register({ name, deterministic }: Declaration, callback: Pointer): void {
    const { c } = this.library;
    const flags = SQLITE.utf8 | (deterministic ? SQLITE.deterministic : 0);
    const text = c.stringToNewUTF8(name);
    c._sqlite3_create_function_v2(this.handle.pointer, text, -1, flags, 0, callback, 0, 0, 0);
    c._free(text);
  }

  private newEntry(declaration: Declaration): FunctionEntry {
    const { c, heap, values } = this.library;
    const { argument, result } = values;
    const entry: FunctionEntry = { declaration, callback: 0, implementation: undefined };
    const fail = (context: Pointer, fault: Omit<Fault, 'entry'>) => {
      this.fault = { entry, ...fault };
      const length = heap.putText(`${entry.declaration.name}() failed`);
      c._sqlite3_result_error(context, heap.scratch, length);
    };
    const at = (list: Pointer, index: number) => argument(heap.pointerAt(list + 4 * index));
    entry.callback = c.addFunction((context: Pointer, count: number, list: Pointer) => {
      const { implementation } = entry;
      if (!implementation) return fail(context, {});
      const { call, arity } = implementation;
      if (count < arity.least || (arity.most !== undefined && count > arity.most)) {
        return fail(context, { misuse: arityFault(entry.declaration.name, arity, count) });
      }
      // Nothing may be thrown through SQLite's own frames.
      try {
        if (count === 1) result(context, call(at(list, 0)));
        else if (count === 2) result(context, call(at(list, 0), at(list, 1)));
        else result(context, call(...argumentsAt(list, count)));
      } catch (value) {
        fail(context, { thrown: { value } });
      }
    }, 'viii');
    function argumentsAt(list: Pointer, count: number): SqlValue[] {
      const all: SqlValue[] = [];
      for (let index = 0; index < count; index++) all.push(at(list, index));
      return all;
    }
    return entry;
  }
}
