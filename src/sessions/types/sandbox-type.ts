import type { Observer } from '../../model/outcome';
import type { ProgramRequest } from '../../protocol/session-guest';
import type { Arguments, Parameters } from '../parameters';
import type { McpResult } from '../results';
import type { SandboxGuest } from '../sandbox-guest';

/** What a built-in tool has at hand during one call. */
export interface ToolContext {
  guest: SandboxGuest;
  signal: AbortSignal;
  onLog: Observer['onLog'];
  /** The hosts that the session may reach. */
  net: readonly string[];
  /** The `host:port` of each connection refused so far. A tool may add one that only it can know of. */
  refused: Set<string>;
  /** For a tool that is being stopped: supplies its output so far, if anything. */
  setPartialResult(unfinished: Promise<McpResult | undefined>): void;
  /** Calls a tool of the type's MCP server. */
  server(name: string, args: Arguments): Promise<McpResult>;
}

export interface BuiltInTool {
  name: string;
  description: string;
  parameters: Parameters;
  /** Left out where the server has a tool of this name with these parameters. */
  call?(args: Arguments, context: ToolContext): Promise<McpResult>;
}

/** Where a server runs. Paths are as they appear inside the sandbox. */
export interface ServerPaths {
  /** The server's own script. */
  entry: string;
  workspace: string;
  /** A folder for this sandbox alone, which lasts as long as the session. It may not exist yet. */
  state: string;
}

/** An MCP server from npm that a type installs on first use and runs inside its sandbox. */
export interface TypeServer {
  group: string;
  package: { name: string; version: string; entry: string };
  tools: readonly BuiltInTool[];
  /** What it must read on this machine. Throws SANDBOX_UNAVAILABLE where that is missing. */
  needs?(): string[];
  /** The arguments for Node. */
  launch(paths: ServerPaths): Omit<ProgramRequest, 'command'>;
  /** Addresses that it contacts by itself, such as for updates. Their denials are not reported. */
  ownTraffic?: RegExp;
}

/** Every type has the shell, Python and the workspace's tools. */
export interface SandboxType {
  name: string;
  memoryMiB?: number;
  server?: TypeServer;
}
