import type { Arity, SqlFailure, SqlHostApi } from '../../../protocol/sql-guest';
import { functionOf, type ScriptFunction } from '../formats/eidos';
import type { HostLink } from '../host-link';
import { Loader } from '../loader/loader';
import { locateError } from '../loader/locate';
import { thrownFailure } from '../script/failures';
import type { SqliteWasm } from './handle';
import type { Pointer } from './sqlite';
import { newUdfContext } from './udf-context';

const FAULT_MESSAGE = 'a script ended the statement';

export interface Implementation {
  call: ScriptFunction;
  arity: Arity;
  /** The user's files that it has loaded. */
  files(): string[];
}

/** One version of a UDF, validator or field type. */
export interface SqlScript {
  /** What the host knows it by. */
  key: string;
  /** Absent until it is first needed. */
  implementation: Implementation | undefined;
  /** Whether the host has been told that the current statement runs it. */
  isEntered: boolean;
}

/** Why a callback ended a statement: it failed, or the code of a script has yet to be loaded. */
export type Fault = { failure: SqlFailure } | { missing: SqlScript };

export class StatementError extends Error {
  constructor(readonly failure: SqlFailure) {
    super(failure.message);
  }
}

export const newScript = (key: string): SqlScript => ({ key, implementation: undefined, isEntered: false });

export function failureIn({ key, implementation }: SqlScript, thrown: unknown): SqlFailure {
  const { message, hint } = thrownFailure(thrown, 'SQL_ERROR');
  const location = locateError(thrown, implementation?.files() ?? []);
  return { code: 'SQL_ERROR', message, hint, script: key, location };
}

/** Loads the user's scripts, and keeps track of those that a statement runs and of how they fail. */
export class Scripts {
  fault: Fault | undefined;
  private readonly entered: SqlScript[] = [];

  constructor(
    private readonly host: HostLink<SqlHostApi>,
    private readonly wasm: SqliteWasm,
  ) {}

  /** Ends the statement from within a callback. Nothing may be thrown through SQLite's own frames. */
  fail(context: Pointer, fault: Fault): void {
    const { c, heap } = this.wasm;
    this.fault ??= fault;
    const length = heap.putText(FAULT_MESSAGE);
    c._sqlite3_result_error(context, heap.scratch, length);
  }

  /** The fault behind SQLite's error, if there is one. */
  faultBehind({ message }: Error): Fault | undefined {
    return message.includes(FAULT_MESSAGE) ? this.fault : undefined;
  }

  /** A script that never returns can say nothing later, so the host hears of it first. */
  enter(script: SqlScript): void {
    if (script.isEntered) return;
    script.isEntered = true;
    this.entered.push(script);
    this.announce();
  }

  /** For the end of a statement. */
  leave(): void {
    this.fault = undefined;
    if (this.entered.length === 0) return;
    for (const script of this.entered.splice(0)) script.isEntered = false;
    this.announce();
  }

  /** Throws a StatementError. */
  async load(script: SqlScript): Promise<Implementation> {
    if (script.implementation) return script.implementation;
    const { key } = script;
    let loader: Loader | undefined;
    try {
      const source = await this.host.call('source', { key });
      const context = newUdfContext(source.variables);
      loader = new Loader(source, (link) => this.host.callSync('module', { key, ...link }), context);
      this.enter(script);
      const call = functionOf(await loader.loadEntry(), source.functionName ?? '');
      return (script.implementation = { call, arity: source.arity, files: () => loader!.files });
    } catch (thrown) {
      const { message, hint } = thrownFailure(thrown, 'INVALID_SCRIPT');
      const location = locateError(thrown, loader?.files ?? []);
      throw new StatementError({ code: 'INVALID_SCRIPT', message, hint, script: key, location });
    }
  }

  private announce(): void {
    this.host.notify('running', { keys: this.entered.map(({ key }) => key) });
  }
}
