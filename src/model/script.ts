import path from 'node:path';
import type { ErrorInfo, SourceLocation } from '../base/errors';
import type { Grants } from './grants';
import type { JsonSchema } from '../base/json';

/** The parts of a script's metadata that may be computed, and so need a guest to be read. */
export type MetadataPart = 'metadata' | 'schema' | 'dependencies';

export interface FunctionParameter {
  name: string;
  optional: boolean;
  rest: boolean;
  /** The annotation as written, such as `number`. */
  type?: string;
}

/** The function that a script names, where its format has one. */
export interface EntryFunction {
  name: string;
  parameters: FunctionParameter[];
  /** Whether each parameter takes the input property of its name, rather than the first taking the whole input. */
  bindByName: boolean;
  /** Whether its signature allows binding by name, should the schema have each parameter. */
  bindable?: boolean;
}

/** What an author tells agents about a tool, under MCP's names. */
export interface ToolAnnotations {
  title?: string;
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
}

/** How a stdio MCP server starts. It has one of `file`, `package` and `command`. */
export interface ServerDefinition {
  name: string;
  /** What its grants, variables and history are stored under. */
  stateKey: string;
  /** Absolute. */
  file?: string;
  /** Without its version, which is in the script's `dependencies`. */
  package?: string;
  bin?: string;
  command?: string;
  args: string[];
}

/** A script of any format, as plain data that survives JSON. */
export interface Script {
  /** Absolute, with links resolved. */
  file: string;
  /** Which of the file's exports it is. Missing where its format has one script to a file. */
  export?: string;
  /** Where else the file exports the same script. */
  otherExports?: string[];
  /** The `scriptId`s under which the files that it imports export this very script. */
  sameAs?: string[];
  name: string;
  /** Its own name is computed, and `name` only stands in until a guest is asked. */
  nameComputed?: boolean;
  /** A display name, where the script gives one that differs from `name`. */
  title?: string;
  /** As declared. What agents are shown is filled in from the grants. */
  annotations?: ToolAnnotations;
  /** The name of a descriptor in kinds/. */
  kind: string;
  /** The name of a descriptor in formats/. */
  format: string;
  description: string;
  /** The line, from 1, where the definition starts. */
  line: number;
  inputSchema?: JsonSchema;
  outputSchema?: JsonSchema;
  environmentSchema?: JsonSchema;
  /** Package name to range, without Node's built-ins. */
  dependencies: Record<string, string>;
  /** What it asks for, as written. Asking gives nothing. */
  permissions?: Partial<Grants>;
  /** The name in `manual: '@manual://name'`. */
  manual?: string;
  entry?: EntryFunction;
  /** The functions that `entry` may turn out to be, while the name of it is computed. */
  entryCandidates?: EntryFunction[];
  deterministic?: boolean;
  /** The MCP server that it is, or is a tool of. Its `file` is then toolcrib.json. */
  server?: ServerDefinition;
  /** The name that its server knows it by. */
  tool?: string;
  /** In the answer about all of a file's exports: what the guest said of each tool, unchecked. */
  reportedTools?: unknown[];
  aggregate?: boolean;
  /** The table that it is for, the only file where it does, and the writes that count. */
  table?: string;
  database?: string;
  on?: string[];
  /** What fires it: a schedule, or changes to the files that a glob matches. */
  cron?: string;
  files?: string;
  /** What could not be read without running it. */
  computed: MetadataPart[];
  /** Why it cannot run. A broken script is still listed. */
  error?: ErrorInfo;
  /** Its text could not be parsed, so its name is the last good one, or else that of its file. */
  unread?: boolean;
}

/** A guest's unchecked answer about a script with computed parts. */
export interface ReportedMetadata {
  /** `getMetadata()`, or the whole `meta` object. */
  metadata?: unknown;
  schema?: unknown;
  dependencies?: unknown;
}

export type ScriptSummary = Pick<Script, 'name' | 'kind' | 'format' | 'file' | 'description'>;

export type ScriptKey = Pick<Script, 'file' | 'export'>;

/**
 * `FILE` or `FILE#EXPORT`: what tells one script from another, and a target that always resolves to it.
 * Grants, variables, storage and packages belong to the file, and are shared by its scripts.
 */
export function scriptId(script: ScriptKey): string {
  return script.export === undefined ? script.file : `${script.file}#${script.export}`;
}

/** What a script's grants, variables, storage and packages are stored under. */
export function stateKeyOf({ file, server }: Pick<Script, 'file' | 'server'>): string {
  return server?.stateKey ?? file;
}

/** For a failure that has no place of its own, such as a timeout. */
export function definitionOf({ file, line }: Script): SourceLocation {
  return { file, line, column: 1 };
}

/** The file's name without its extension and `.tool`. */
export function stemOf(file: string): string {
  return path.basename(file).replace(/(?:\.tool)?\.[^.]+$/, '');
}
