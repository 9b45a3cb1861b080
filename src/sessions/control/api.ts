import type { LogEntry, Outcome, Progress } from '../../model/outcome';
import type { ToolInfo } from '../backend';
import type { SandboxState } from '../sandbox';

export interface SandboxSummary {
  id: string;
  type: string;
  state: SandboxState;
  createdAt: number;
  memoryBytes: number;
}

export interface SessionSummary {
  key?: string;
  /** What its programs see as /workspace. */
  folder: string;
  net: readonly string[];
  /** The workspace whose tools it has. */
  root?: string;
  keptFor?: string;
  sandboxes: SandboxSummary[];
}

export interface TerminalSize {
  rows: number;
  columns: number;
}

/** What the owner of sessions answers to the user's other processes. Closing a connection cancels its work. */
export interface ControlApi {
  list(request: object): { pid: number; sessions: SessionSummary[] };
  listTools(request: { id: string }): ToolInfo[];
  callTool(request: { id: string; name: string; args: unknown }): Outcome;
  release(request: { id: string }): boolean;
  /** Answers when the shell has ended. */
  terminal(request: { id: string } & TerminalSize): void;
  type(request: { text: string }): void;
  resize(size: TerminalSize): void;
}

export interface ControlEvents {
  log(entry: LogEntry): void;
  progress(progress: Progress): void;
  /** Terminal output. More is sent once this is answered. */
  show(output: { text: string }): void;
}
