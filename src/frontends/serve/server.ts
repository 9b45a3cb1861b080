import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { version } from '../../../package.json';
import { Arguments } from './arguments';
import { FILE_ROUTE } from './file-routes';
import { InFlight } from './in-flight';
import { closeServer, listen } from './listen';
import { bodyOf, checkToken, Refusal, shown } from './request';
import type { Exchange, Responder } from './responder';
import { explained } from './route';

/** Long, because the Python client fails if an idle connection closes just as it sends a request. */
const KEEP_ALIVE_MS = 10 * 60_000;

export interface ServerOptions {
  responder: Responder;
  token: string;
  onWarning(message: string): void;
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

function checkMethod({ method }: http.IncomingMessage, allow: string): void {
  if (method !== allow) throw new Refusal(`This route takes ${allow}, not ${method}.`, 405, { allow });
}

/** AgentScope's manager protocol over HTTP. The caller owns the sessions, and stops them. */
export class SessionServer {
  /** The requests that showed the token. */
  readonly inFlight = new InFlight();
  private readonly server = http.createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    void this.handle(request, response);
  });

  constructor(private readonly options: ServerOptions) {}

  /** Gives the address that it listens on. */
  listen(port: number, host: string): Promise<AddressInfo> {
    return listen(this.server, port, host, this.options.onWarning);
  }

  /** Disconnects every client, which cancels their calls. */
  close(): Promise<void> {
    return closeServer(this.server);
  }

  private async handle(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const disconnected = new AbortController();
    response.on('close', () => response.writableFinished || disconnected.abort());
    try {
      const answer = await this.answer({ request, response, signal: disconnected.signal });
      if (answer) send(response, 200, answer);
    } catch (thrown) {
      const { status, message, headers, error } =
        thrown instanceof Refusal ? thrown : new Refusal(explained(thrown));
      send(response, status, { detail: message, error }, headers);
    }
  }

  private admit({ request, response }: Exchange): void {
    checkToken(request, this.options.token);
    response.once('close', this.inFlight.begin());
  }

  private async answer(exchange: Exchange): Promise<object | undefined> {
    const { request } = exchange;
    const { responder } = this.options;
    const [path = ''] = (request.url ?? '').split('?', 1);
    if (path === '/health') {
      checkMethod(request, 'GET');
      return { status: 'healthy', version };
    }
    if (FILE_ROUTE.test(path)) {
      this.admit(exchange);
      return responder.answerFile(exchange);
    }
    const route = responder.routes.get(path.slice(1).replace(/_async$/, ''));
    if (!route) throw new Refusal(`There is no route ${shown(path)}.`, 404);
    checkMethod(request, 'POST');
    this.admit(exchange);
    const body = await bodyOf(request);
    const args = new Arguments(body);
    args.only(route.takes);
    return route.answer({ ...exchange, body, args });
  }
}
