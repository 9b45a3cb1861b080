import type { IncomingHttpHeaders } from 'node:http';
import { ToolcribError } from '../../base/errors';
import type { LogEntry } from '../../model/outcome';
import type { SessionManager } from '../../sessions/manager';
import type { LocalSandbox } from '../../sessions/sandbox';
import type { Reply } from '../../sessions/remote/wire';
import type { Arguments } from './arguments';
import { shown } from './request';

/** What lasts as long as the server. */
export interface Service {
  sessions: SessionManager;
  /** The sandboxes that some client has been told it made. */
  claimed: WeakSet<LocalSandbox>;
  /** The time limit of a call that names none. */
  timeoutMs?: number;
  onWarning(message: string): void;
}

export interface RouteRequest extends Service {
  args: Arguments;
  headers: IncomingHttpHeaders;
  /** Aborted when the client hangs up. */
  signal: AbortSignal;
  /** Sends an entry ahead of the reply, where the client has asked for that. */
  sendLog?: (entry: LogEntry) => void;
}

export interface Route {
  takes: readonly string[];
  answer(call: RouteRequest): Reply | Promise<Reply>;
}

/** Several async methods of AgentScope 1.1 send their first argument as `args`. */
export const firstIn = (args: Arguments, name: string): string => args.text(args.has('args') ? 'args' : name);

export const identityIn = (args: Arguments): string => firstIn(args, 'identity');

export function sandboxIn({ sessions, args }: RouteRequest): LocalSandbox {
  return sandboxNamed(sessions, identityIn(args));
}

export function sandboxNamed(sessions: SessionManager, id: string): LocalSandbox {
  const sandbox = sessions.find(id);
  if (sandbox) return sandbox;
  throw noSuchSandbox(id);
}

export function noSuchSandbox(id: string): ToolcribError {
  const hint = 'Connect the session again.';
  return new ToolcribError('NOT_FOUND', `There is no sandbox ${shown(id)}: it may have been released.`, {
    hint,
  });
}

export function explained(thrown: unknown): string {
  const { message, hint } = ToolcribError.from(thrown);
  return `${message} ${hint}`;
}
