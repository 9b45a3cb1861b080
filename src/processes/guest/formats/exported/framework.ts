import type { CallContext } from '../adapter';

export type Fields = Record<string, unknown>;
export type AnyFunction = (...args: unknown[]) => unknown;

export interface ToolCall {
  /** What the schema made of the input. */
  input: unknown;
  /** The input as it was sent, for a framework that parses it again. */
  given: unknown;
  /** Toolcrib's services, which go into the framework's own context. */
  context: CallContext & Fields;
}

/** A loaded tool, whichever framework made it. Its fields are the author's, and unchecked. */
export interface Tool {
  name?: unknown;
  title?: unknown;
  description?: unknown;
  annotations?: unknown;
  /** JSON Schema, or a library's. */
  inputSchema?: unknown;
  outputSchema?: unknown;
  /** The schemas that validate a call, where they are not those that describe it. */
  checks?: { input?: unknown; output?: unknown };
  /** With its name, tells it from other tools. By default, the value that was exported. */
  identity?: unknown;
  /** Missing where the tool has no code. */
  call?: (call: ToolCall) => unknown;
}

/** All that is particular to one agent framework. Toolcrib bundles none: each is known by the shape of its tools. */
export interface Framework {
  toolOf(value: Fields): Tool | undefined;
  /** The tools, by name, that a value holds out of sight. */
  toolsIn?(value: Fields): Fields | undefined;
  /** What the user's files get in place of a package's exports, where a tool hides something that is needed. */
  wrapPackage?(specifier: string, exports: Fields): Fields | undefined;
}

export const isFunction = (value: unknown): value is AnyFunction => typeof value === 'function';

/** A Standard Schema that only validates. */
export function checkWith(
  validate: (value: unknown) => Promise<{ value?: unknown; issues?: unknown }>,
): object {
  return { '~standard': { vendor: 'toolcrib', validate } };
}
