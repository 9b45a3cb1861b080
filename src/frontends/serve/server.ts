import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { version } from '../../../package.json';
import type { LogEntry } from '../../model/outcome';
import { LINES_TYPE } from '../../sessions/remote/wire';
import { Arguments } from './arguments';
import { answerFileRoute, FILE_ROUTE } from './file-routes';
import { closeServer, listen } from './listen';
import { bodyOf, checkToken, Refusal, shown } from './request';
import { explained, type Service } from './route';
import { SANDBOX_ROUTES } from './sandbox-routes';
import { TOOL_ROUTES } from './tool-routes';

const ROUTES = new Map(Object.entries({ ...SANDBOX_ROUTES, ...TOOL_ROUTES }));

/** Long, because the Python client fails if an idle connection closes just as it sends a request. */
const KEEP_ALIVE_MS = 10 * 60_000;

export interface ServerOptions extends Omit<Service, 'claimed'> {
  token: string;
}

function send(response: http.ServerResponse, status: number, body: object, headers = {}): void {
  const isFile = body instanceof Uint8Array;
  const content = isFile ? body : JSON.stringify(body);
  if (response.headersSent) return void response.end(content);
  response.writeHead(status, {
    // Python decodes a file that it asked for as text by this charset.
    'content-type': isFile ? 'application/octet-stream; charset=utf-8' : 'application/json',
    'content-length': Buffer.byteLength(content),
    ...headers,
  });
  response.end(content);
}

function sendLogTo(response: http.ServerResponse, log: LogEntry): void {
  if (response.writableEnded) return;
  if (!response.headersSent) response.writeHead(200, { 'content-type': LINES_TYPE });
  response.write(`${JSON.stringify({ log })}\n`);
}

function checkMethod({ method }: http.IncomingMessage, allow: string): void {
  if (method !== allow) throw new Refusal(`This route takes ${allow}, not ${method}.`, 405, { allow });
}

/** AgentScope's manager protocol over HTTP. The caller owns the sessions, and stops them. */
export class SessionServer {
  private readonly service: Service & ServerOptions;
  private readonly server = http.createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    void this.handle(request, response);
  });

  constructor(options: ServerOptions) {
    this.service = { ...options, claimed: new WeakSet() };
  }

  /** Gives the address that it listens on. */
  listen(port: number, host: string): Promise<AddressInfo> {
    return listen(this.server, port, host, this.service.onWarning);
  }

  /** Disconnects every client, which cancels their calls. */
  close(): Promise<void> {
    return closeServer(this.server);
  }

  private async handle(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const disconnected = new AbortController();
    response.on('close', () => response.writableFinished || disconnected.abort());
    try {
      send(response, 200, await this.answer(request, response, disconnected.signal));
    } catch (thrown) {
      const { status, message, headers, error } =
        thrown instanceof Refusal ? thrown : new Refusal(explained(thrown));
      send(response, status, { detail: message, error }, headers);
    }
  }

  private async answer(
    request: http.IncomingMessage,
    response: http.ServerResponse,
    signal: AbortSignal,
  ): Promise<object> {
    const [path = ''] = (request.url ?? '').split('?', 1);
    if (path === '/health') {
      checkMethod(request, 'GET');
      return { status: 'healthy', version };
    }
    if (FILE_ROUTE.test(path)) {
      checkToken(request, this.service.token);
      return answerFileRoute(this.service.sessions, request);
    }
    const route = ROUTES.get(path.slice(1).replace(/_async$/, ''));
    if (!route) throw new Refusal(`There is no route ${shown(path)}.`, 404);
    checkMethod(request, 'POST');
    checkToken(request, this.service.token);
    const args = new Arguments(await bodyOf(request));
    args.only(route.takes);
    const { headers } = request;
    const sendLog = headers.accept === LINES_TYPE ? (log: LogEntry) => sendLogTo(response, log) : undefined;
    return route.answer({ ...this.service, args, headers, signal, sendLog });
  }
}
