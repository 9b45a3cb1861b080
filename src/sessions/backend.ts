import type { JsonSchema } from '../base/json';
import type { Observer, Outcome } from '../model/outcome';

export interface ToolInfo {
  name: string;
  description: string;
  inputSchema: JsonSchema;
}

export interface ToolCallOptions extends Observer {
  /** 60 s by default. Installs do not count. */
  timeoutMs?: number;
}

/** The tools of a sandbox. */
export interface SandboxTools {
  readonly id: string;
  readonly type: string;
  listTools(): Promise<ToolInfo[]>;
  /** Never rejects. A built-in tool's value is its MCP result; a workspace tool's is what it returned. */
  callTool(name: string, args?: unknown, options?: ToolCallOptions | null): Promise<Outcome>;
}

/** One sandbox of a session, here or on a remote service. A path is in /workspace, or relative to it. */
export interface Sandbox extends SandboxTools {
  /** Writes a file, and makes the folders above it. Rejects on failure. */
  upload(path: string, bytes: Uint8Array | string): Promise<void>;
  /** Rejects on failure. */
  download(path: string): Promise<Uint8Array>;
}

/** What a connect asks for. */
export interface Needs {
  /** Without repeats, and with the types of the tools already added. Not yet checked against any list. */
  types: readonly string[];
  /** The tools asked for that are not built in. A backend that can tell refuses one that is missing. */
  workspaceTools: readonly string[];
}

/**
 * Where a `SessionService` keeps its sessions. A key is opaque text (see `keyOf`). The service checks
 * arguments, calls `start` before all else, and never overlaps two calls that name the same key.
 */
export interface SessionBackend {
  start(): Promise<void>;
  /** Never rejects. */
  health(): Promise<boolean>;
  /**
   * Adds the types that the key lacks and returns all of its sandboxes, oldest first. If it fails, what it
   * made is removed. With no types it makes nothing.
   */
  connect(key: string, needs: Needs, observer: Observer): Promise<Sandbox[]>;
  /** False where the key has no sandbox. */
  release(key: string): Promise<boolean>;
  /** Releases the sessions that this backend made, unless they are kept, and no others. It is not used again. */
  stop(): Promise<void>;
}

export interface RemoteOptions {
  baseUrl: string;
  bearerToken?: string;
  /** `stop` releases nothing. */
  keep?: boolean;
}

export interface SessionOptions {
  /** The hosts that sessions may reach. None by default. */
  allow?: { net?: readonly string[] };
  /** Lets a shell run below sandbox level `os`, where nothing confines it. */
  unconfined?: boolean;
  maxSessions?: number;
  /** How long a session may go unused before its processes end. */
  idleMs?: number;
  /** Files outlive `stop` and a restart, until `release`. */
  keep?: boolean;
  /** The disk space of one session, its temporary folders included. Unlimited by default. */
  diskMiB?: number;
  /** How many processes one session may have at a time, on Linux. Unlimited by default. */
  maxProcesses?: number;
}

export interface LocalOptions extends SessionOptions {
  /** The folder whose tools every sandbox has. Without one, there are only the built-in tools. */
  workspace?: string;
  /** TOOLCRIB_HOME or ~/.toolcrib by default. */
  home?: string;
}
