// What a gateway and the Toolcrib in a session's Pod agree on, beyond the public protocol.

export const POD_PORT = 8000;
export const POD_WORKSPACE = '/workspace';
export const DEFAULT_IDLE_SECONDS = 1800;

/** The exit code of a Pod that ends because nobody has used it. */
export const IDLE_EXIT_CODE = 75;

/** Makes the sandbox unless the Pod has it. It may be sent any number of times. */
export const ENSURE_ROUTE = 'ensure_sandbox';
/** Ends every sandbox, and empties /workspace. */
export const CLEAR_ROUTE = 'clear_workspace';

export interface EnsureRequest {
  identity: string;
  sandbox_type: string;
  environment: Record<string, string>;
  /** Why the Pod before this one is gone, if there was one. */
  loss?: string;
  files_kept: boolean;
}
