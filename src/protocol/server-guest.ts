import type { Problem } from '../base/errors';
import type { LoadRequest, ModuleHostApi, ScriptFailure } from './script-guest';

interface Start {
  args: string[];
  variables: Record<string, string>;
}

/** The guest of an MCP server. The protocol itself goes over the guest's standard input and output. */
export interface ServerGuestApi {
  /** Evaluates the user's file as the program's main module. */
  startFile(request: Start & LoadRequest): void;
  /** The same for a package's program. The files that it makes inside `packageFolder` go to `overlay`. */
  startBin(request: Start & { file: string; packageFolder: string; overlay: string }): void;
  startCommand(request: Start & { command: string }): void;
  /** `bytes` is the input as JSON text. `code`, a standalone validator, comes only with the first use of its `id`. */
  validate(request: { id: number; code?: string; bytes: Uint8Array }): Problem[];
}

export interface ServerHostApi extends ModuleHostApi {
  /** Why the guest is about to end. */
  failed(failure: ScriptFailure): void;
}
