import type { Script } from './script';

/** At the root of a workspace. */
export const CONFIG_FILE = 'toolcrib.json';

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

/** A server's tool, or the server as a whole, which has no `tool`. */
export type ServerScript = Script & { server: ServerDefinition };

export function isServed(script: Script): script is ServerScript {
  return script.server !== undefined;
}

/** It cannot be called. It is listed until its tools are known. */
export function isWholeServer({ server, tool }: Script): boolean {
  return server !== undefined && tool === undefined;
}
