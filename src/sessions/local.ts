import type { Observer } from '../model/outcome';
import type { Sandbox, SessionBackend, ToolInfo } from './backend';

/** `stopped`: it has no process just now. The next call starts one, on the same files. */
export type SandboxState = 'running' | 'stopped';

/** A stdio MCP server, started inside the sandbox. */
export interface McpServerConfig {
  command: string;
  args?: readonly string[];
  env?: Readonly<Record<string, string>>;
}

/** A sandbox on this machine. */
export interface ManagedSandbox extends Sandbox {
  readonly key: string | undefined;
  readonly state: SandboxState;
  /** `generic` (shell, Python and the workspace's tools), the type's own server, then added servers. */
  toolsByGroup(): Promise<Map<string, ToolInfo[]>>;
  /** Whether `callTool(name)` gives an MCP result, as every tool does but the workspace's. */
  givesMcpResult(name: string): Promise<boolean>;
  /** Skips a name that is present unless `overwrite`. Rejects, naming them, if any fail to start; the rest stay. */
  addMcpServers(servers: Readonly<Record<string, McpServerConfig>>, overwrite?: boolean): Promise<void>;
  start(): Promise<void>;
  /** Ends its processes and keeps its files. */
  stop(): Promise<void>;
}

export interface CreateOptions extends Observer {
  /** Without one, the sandbox has a folder to itself and `keys` does not list it. */
  key?: string;
  /** More variables for the programs inside. */
  environment?: Readonly<Record<string, string>>;
}

/** The sessions of this process, by opaque key and by sandbox id. Failures are ToolcribErrors. */
export interface LocalSessions extends SessionBackend {
  /** A key's existing sandbox of that type, or a new one. NOT_FOUND for an unknown type, TOO_LARGE when full. */
  create(type: string, options?: CreateOptions): Promise<ManagedSandbox>;
  find(id: string): ManagedSandbox | undefined;
  /** Oldest first; none for an unknown key. */
  sandboxesOf(key: string): ManagedSandbox[];
  keys(): string[];
  /** False for an unknown id. A session's files go with its last sandbox. */
  releaseSandbox(id: string): Promise<boolean>;
  /** Releases every sandbox, and goes on serving. */
  releaseAll(): Promise<void>;
}
