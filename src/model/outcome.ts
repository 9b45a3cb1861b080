import { ToolcribError, type ErrorInfo } from '../base/errors';

export type SandboxLevel = 'os' | 'process';

export type Permission = 'read' | 'write' | 'net' | 'run';

export interface Denial {
  permission: Permission;
  /** An absolute path, `host:port` or a command. */
  target: string;
}

export interface OutcomeDetails {
  durationMs: number;
  /** Present whenever a child ran. */
  sandbox?: SandboxLevel;
  /** What the sandbox refused, also where the script caught the error and went on. */
  denied?: Denial[];
  /** How event handlers failed after a change to a database. The change stands. */
  eventFailures?: ErrorInfo[];
  /** From a workspace's tool in a session: the session's files were lost before this call. */
  notice?: string;
}

export interface Success<T = unknown> extends OutcomeDetails {
  ok: true;
  value: T;
}

export interface Failure extends OutcomeDetails {
  ok: false;
  error: ErrorInfo;
  /** What the script returned, where it returned anything. */
  value?: unknown;
}

/** How every run, action and query ends, in every front end. */
export type Outcome<T = unknown> = Success<T> | Failure;

export interface Progress {
  step?: number;
  total?: number;
  message?: string;
}

export const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

export interface LogEntry {
  level: LogLevel;
  message: string;
}

/** What anything long-running takes from its caller. */
export interface Observer {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  onLog?: (entry: LogEntry) => void;
}

/** Milliseconds since `startedAt`, a reading of `performance.now()`. */
export function elapsedSince(startedAt: number): number {
  return Math.round(performance.now() - startedAt);
}

export function failure(thrown: unknown, startedAt: number = performance.now()): Failure {
  return { ok: false, error: ToolcribError.from(thrown).toJSON(), durationMs: elapsedSince(startedAt) };
}
