import type { IncomingMessage, ServerResponse } from 'node:http';
import type { LogEntry } from '../../model/outcome';
import { LINES_TYPE } from '../../sessions/remote/wire';
import type { Arguments } from './arguments';
import { answerFileRoute } from './file-routes';
import type { Service } from './route';
import { SANDBOX_ROUTES } from './sandbox-routes';
import { TOOL_ROUTES } from './tool-routes';

export const ROUTES = { ...SANDBOX_ROUTES, ...TOOL_ROUTES };

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  /** Aborted when the client hangs up. */
  signal: AbortSignal;
}

export interface Call extends Exchange {
  body: Record<string, unknown>;
  args: Arguments;
}

/** What to send. Undefined where the response has been written. */
export type Answer = Promise<object | undefined>;

export interface Endpoint {
  takes: readonly string[];
  answer(call: Call): Answer;
}

/** Answers the requests that a `SessionServer` has let in. */
export interface Responder {
  routes: ReadonlyMap<string, Endpoint>;
  answerFile(exchange: Exchange): Answer;
}

function sendLogTo(response: ServerResponse, log: LogEntry): void {
  if (response.writableEnded) return;
  if (!response.headersSent) response.writeHead(200, { 'content-type': LINES_TYPE });
  response.write(`${JSON.stringify({ log })}\n`);
}

/** Answers from the sessions of this process. */
export function localResponder(options: Omit<Service, 'claimed'>, routes = ROUTES): Responder {
  const service: Service = { ...options, claimed: new WeakSet() };
  const endpoints = Object.entries(routes).map(([name, route]): [string, Endpoint] => {
    const answer = async ({ request: { headers }, response, args, signal }: Call): Answer => {
      const sendLog = headers.accept === LINES_TYPE ? (log: LogEntry) => sendLogTo(response, log) : undefined;
      return route.answer({ ...service, args, headers, signal, sendLog });
    };
    return [name, { takes: route.takes, answer }];
  });
  return {
    routes: new Map(endpoints),
    answerFile: ({ request }) => answerFileRoute(service.sessions, request),
  };
}
