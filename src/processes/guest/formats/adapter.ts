import type { Problem } from '../../../base/errors';
import type { OpenRequest, PrepareRequest, ScriptFailure } from '../../../protocol/script-guest';
import type { LoadedScript, LoadModule, WrapPackage } from '../loader/loader';
import type { ScriptHost } from '../script/api';

export interface CallContext {
  onProgress(progress: unknown): void;
  signal: AbortSignal;
}

export interface Schemas {
  input?: unknown;
  output?: unknown;
}

/** A loaded script, whichever format it has. */
export interface ScriptAdapter {
  /** What the script itself gives for one part of its metadata, under the name of the part that holds it. */
  describe(part: string): Promise<Record<string, unknown>>;
  /** Its schemas as it wrote them. One from a library validates in place of its JSON Schema. */
  schemas?(): Schemas | Promise<Schemas>;
  prepare(request: PrepareRequest): unknown;
  /** The script's own objections to input that the schema accepts. */
  validate?(params: unknown): Promise<Problem[]>;
  /** `args` are the arguments themselves. */
  apply(args: unknown[]): unknown;
  /** The arguments for one input. `given` is that input before a library's schema transformed it. */
  argumentsFor(params: unknown, context: CallContext, given: unknown): unknown[];
  /** What the script knows about a failure with this message. */
  explain?(message: string, thrown: unknown): Pick<ScriptFailure, 'scriptCode' | 'hint'> | undefined;
  cleanUp?(): unknown;
}

/** A format in the guest: finds the script in its evaluated file. */
export interface GuestFormat {
  (
    loaded: LoadedScript,
    request: OpenRequest,
    services: { host: ScriptHost; loadModule: LoadModule },
  ): ScriptAdapter;
  wrapPackage?: WrapPackage;
}
