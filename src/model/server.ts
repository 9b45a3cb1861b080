import type { Script, ServerDefinition } from './script';

/** At the root of a workspace. */
export const CONFIG_FILE = 'toolcrib.json';

/** A server's tool, or the server as a whole, which has no `tool`. */
export type ServerScript = Script & { server: ServerDefinition };

export function isServed(script: Script): script is ServerScript {
  return script.server !== undefined;
}

/** It cannot be called. It is listed until its tools are known. */
export function isWholeServer({ server, tool }: Script): boolean {
  return server !== undefined && tool === undefined;
}
