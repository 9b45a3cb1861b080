/** What a confined program may do. Every path is absolute. */
export interface Policy {
  cwd: string;
  /** A path that passes through a link counts only as another name for a real path that is also listed. */
  read?: readonly string[];
  write?: readonly string[];
  /** Toolcrib's own folders for this program, which stay open inside `hidden`. */
  ownRead?: readonly string[];
  ownWrite?: readonly string[];
  /** Closed whatever `read` and `write` say. */
  hidden?: readonly string[];
  /** Writable folders that appear under another name. Only a mechanism that `canMount` honours these. */
  mounts?: readonly { source: string; target: string }[];
  net?: readonly string[];
  run?: boolean;
  memoryMiB?: number;
  /** Reaches the launcher's own programs too, so never a value that a script or a workspace chose. */
  env?: Readonly<Record<string, string>>;
}

export const ANY_HOST = '*';
