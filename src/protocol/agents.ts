// What passes between `toolcrib mcp` and the editor.

/** Holds an EditorAddress as JSON, in a server that the editor started. */
export const EDITOR_VARIABLE = 'TOOLCRIB_EDITOR';

export interface EditorAddress {
  socket: string;
  token: string;
}

/** What the editor answers on that socket. It hangs up on a server that does not authenticate first. */
export interface EditorApi {
  authenticate(request: { token: string }): void;
  secretsOf(request: { scriptFile: string }): Record<string, string>;
}
