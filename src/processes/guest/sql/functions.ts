import { arityFault, type Declaration } from '../../../protocol/sql-guest';
import { aggregateCallbacks } from './aggregate';
import { argumentsAt, register, type Callbacks } from './callbacks';
import type { Handle, SqliteWasm } from './handle';
import { regexpFunction } from './regexp';
import { failureIn, newScript, type Scripts, type SqlScript } from './scripts';
import { SQLITE, type Pointer } from './sqlite';

/** A function's name, and the callbacks that SQLite has for it however often its code changes. */
interface FunctionEntry {
  declaration: Declaration;
  script: SqlScript;
  scalar?: Callbacks;
  aggregate?: Callbacks;
}

const BUILT_IN = -1;
const REGEXP: Declaration = { name: 'regexp', deterministic: true, aggregate: false, version: BUILT_IN };

/** The JavaScript functions that SQL can call. */
export class Functions {
  private readonly entries = new Map<string, FunctionEntry>();
  private declared = new Set<string>();

  constructor(
    private readonly wasm: SqliteWasm,
    private readonly handle: Handle,
    private readonly scripts: Scripts,
  ) {
    this.declare([]);
  }

  has(name: string): boolean {
    return this.declared.has(name.toLowerCase());
  }

  /** Undefined where the name is not that of a UDF. */
  isAggregate(name: string): boolean | undefined {
    return this.has(name) ? this.entries.get(name.toLowerCase())!.declaration.aggregate : undefined;
  }

  /** The UDFs that a statement may call, through views too, and whose code is still missing. */
  notLoadedFor(sql: string): SqlScript[] {
    if (/^explain\b/i.test(sql)) return [];
    const steps = this.handle.records<{ p4: unknown }>(`explain ${sql}`);
    const called = new Set(steps.map(({ p4 }) => String(p4).toLowerCase()));
    return [...this.declared]
      .filter((key) => called.has(`${key}(-1)`))
      .map((key) => this.entries.get(key)!.script)
      .filter(({ implementation }) => !implementation);
  }

  /** @returns the names whose code has changed */
  declare(udfs: Declaration[]): string[] {
    const { wasm, handle } = this;
    const wanted = new Map([REGEXP, ...udfs].map((udf) => [udf.name.toLowerCase(), udf]));
    for (const key of this.declared)
      if (!wanted.has(key)) register(wasm, handle, this.entries.get(key)!.declaration.name, 0, {});
    const changed: string[] = [];
    for (const [key, declaration] of wanted) {
      const known = this.entries.get(key);
      const isSame = known?.declaration.version === declaration.version;
      if (isSame && this.declared.has(key)) continue;
      if (known && !isSame) changed.push(declaration.name);
      const entry = known ?? { declaration, script: newScript(key) };
      entry.declaration = declaration;
      entry.script.implementation = declaration === REGEXP ? regexpFunction() : undefined;
      this.entries.set(key, entry);
      const callbacks = declaration.aggregate
        ? (entry.aggregate ??= aggregateCallbacks(wasm, this.scripts, entry.script))
        : (entry.scalar ??= this.scalarCallbacks(entry));
      const flags = declaration.deterministic ? SQLITE.deterministic : 0;
      register(wasm, handle, declaration.name, flags, callbacks);
    }
    this.declared = new Set(wanted.keys());
    return changed;
  }

  private scalarCallbacks(entry: FunctionEntry): Callbacks {
    const { wasm, scripts } = this;
    const { c, heap, values } = wasm;
    const { argument, result } = values;
    const { script } = entry;
    const at = (list: Pointer, index: number) => argument(heap.pointerAt(list + 4 * index));
    function callback(context: Pointer, count: number, list: Pointer): void {
      const { implementation } = script;
      if (!implementation) return scripts.fail(context, { missing: script });
      const { call, arity } = implementation;
      if (count < arity.least || (arity.most !== undefined && count > arity.most)) {
        const message = arityFault(entry.declaration.name, arity, count)!;
        return scripts.fail(context, { failure: { code: 'SQL_ERROR', message } });
      }
      try {
        if (!script.isEntered) scripts.enter(script);
        if (count === 1) result(context, call(at(list, 0)));
        else if (count === 2) result(context, call(at(list, 0), at(list, 1)));
        else result(context, call(...argumentsAt(wasm, list, count)));
      } catch (thrown) {
        scripts.fail(context, { failure: failureIn(script, thrown) });
      }
    }
    return { call: c.addFunction(callback, 'viii') };
  }
}
