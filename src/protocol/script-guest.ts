import type { ErrorCode, ErrorDetails } from '../base/errors';
import type { HttpMode } from './http';

/** In a compiled module this name stands for the keyword in `import()` and `import.meta`. Same length: no column moves. */
export const IMPORT_STAND_IN = '__imp$';
/** In a compiled ES module this name stands for the author's own `require`, to keep it apart from the imports. */
export const REQUIRE_STAND_IN = '__requ$';

/** The bundle that lies beside a script's guest, and converts the schemas of libraries. */
export const SCHEMA_CONVERTERS = 'schema-converters.js';

/** One of the user's files, as the body of a CommonJS module. */
export interface CompiledModule {
  file: string;
  code: string;
  /** It was an ES module, and so its `require` calls are static imports. */
  esm: boolean;
  topLevelAwait: boolean;
  /** What it imports statically, in order. */
  imports: string[];
  /** Specifiers that are not the package they seem: null where the host must be asked, else another package. */
  links?: Record<string, string | null>;
}

/** What the module loader needs to know about a script. */
export interface LoadRequest {
  entry: CompiledModule;
  /** The folder that holds the script's private node_modules. */
  toolbox?: string;
  /** Folders whose node_modules supply undeclared packages. */
  packageFolders: string[];
  /** A function that may not be exported. */
  functionName?: string;
  /** Which of the entry's exports the script is, where its format has several to a file. */
  export?: string;
  /** Only metadata is wanted, before any package is there: a missing one loads as an inert stand-in. */
  withoutPackages?: boolean;
  /** The entry is a program, which `require.main` and `import.meta.main` point to. */
  isMain?: boolean;
}

export interface OpenRequest extends LoadRequest {
  name: string;
  format: string;
  kind: string;
  /** The globals that its kind gets beyond those of every script. */
  globals: readonly string[];
  aggregate?: boolean;
  variables: Record<string, string>;
  dataFolder: string;
  dryRun: boolean;
  http?: HttpMode;
}

export interface PrepareRequest {
  /** Standalone validator code. */
  input?: string;
  output?: string;
  functionName?: string;
  /** The input properties that the function takes as separate arguments, where it does. */
  argumentNames?: string[];
}

/** Its `location` is in compiled code; the host maps it back. */
export type ScriptFailure = ErrorDetails & { code: ErrorCode; message: string };

export interface Report {
  /** The returned value as JSON text, where there is one. */
  bytes?: Uint8Array;
  failure?: ScriptFailure;
  /** The guest's state can no longer be trusted to serve another call. */
  spent?: boolean;
}

export interface ScriptGuestApi {
  /** Evaluates the script. */
  open(request: OpenRequest): Report;
  /** The value is what the script says about itself. */
  describe(request: { parts: string[] }): Report;
  /** Takes the validators and runs `init()`. */
  prepare(request: PrepareRequest): Report;
  /** `bytes` is the input as JSON text. With `spread`, it is the list of arguments. */
  call(request: { bytes: Uint8Array; spread?: boolean }): Report;
  /** Fires `context.signal`. */
  abort(request: object): void;
  /** Runs `cleanup()`. */
  retire(request: object): void;
}

export interface ModuleHostApi {
  /** Another of the user's files. Null where there is no such file. */
  module(request: { from: string; specifier: string }): CompiledModule | null;
}

export type StorageRequest =
  | { op: 'get' | 'has' | 'remove'; key: string }
  | { op: 'set'; key: string; bytes: Uint8Array }
  | { op: 'keys' | 'all' | 'peek' | 'clear' };

export interface ScriptHostApi extends ModuleHostApi {
  storage(request: StorageRequest): unknown;
  /** The script has yielded, so other children may use the storage again. */
  storageDone(request: object): void;
  /** The variables as they are now. Null where the guest's own are the newest. */
  variables(request: object): Record<string, string> | null;
  /** Null deletes a variable. */
  setVariables(request: { changes: Record<string, string | null> }): void;
  callTool(request: { name: string; bytes: Uint8Array }): unknown;
}
