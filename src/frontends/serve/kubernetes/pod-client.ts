import http from 'node:http';
import { Readable } from 'node:stream';
import { messageOf, ToolcribError, tryOr } from '../../../base/errors';
import { fieldsOf } from '../../../base/json';
import { MIB } from '../../../base/limits';
import { LINES_TYPE, TIMEOUT_HEADER, WIRE_HEADER } from '../../../sessions/remote/wire';
import { bytesOf } from '../request';
import type { Exchange } from '../responder';
import { POD_PORT } from './pod-contract';

const CONNECT_MS = 3000;
/** After this much silence, TCP finds out whether the Pod's node is still there. */
const KEEP_ALIVE_MS = 5000;
const SENT_ON = ['accept', 'content-type', WIRE_HEADER, TIMEOUT_HEADER];
const SENT_BACK = ['content-type', 'content-length'];

/** The connection to a Pod failed or broke. */
export class PodUnreachable extends Error {}

const only = (headers: http.IncomingHttpHeaders, names: string[]): http.OutgoingHttpHeaders =>
  Object.fromEntries(names.filter((name) => name in headers).map((name) => [name, headers[name]]));

/** Talks to the Toolcrib in one Pod. A session can take that over, so its answers are never held whole unless small. */
export class PodClient {
  constructor(
    private readonly address: string,
    private readonly token: string,
  ) {}

  /** The reply's `data`. */
  async ask(route: string, body: object, signal: AbortSignal): Promise<unknown> {
    const answer = await this.send({ method: 'POST', path: `/${route}`, signal }, JSON.stringify(body));
    const bytes = await bytesOf(answer, undefined, MIB).catch((error: unknown) => {
      answer.destroy();
      throw new PodUnreachable(messageOf(error));
    });
    const { data, detail } = fieldsOf(tryOr((): unknown => JSON.parse(bytes.toString()), undefined));
    if (answer.statusCode === 200) return data;
    if (answer.statusCode === 401) throw new PodUnreachable('another Pod has its address');
    throw new ToolcribError(
      'SANDBOX_UNAVAILABLE',
      `The session's Pod answered: ${String(detail).slice(0, 2000)}`,
      {
        hint: 'Check the image.',
      },
    );
  }

  /** Passes a request on, once, and its answer back as it comes. Without `body`, the request's own is streamed. */
  async forward({ request, response, signal }: Exchange, body?: object): Promise<undefined> {
    const headers = only(request.headers, body ? SENT_ON : [...SENT_ON, 'content-length']);
    const options = { method: request.method, path: request.url, headers, signal };
    const answer = await this.send(options, body ? JSON.stringify(body) : request);
    response.writeHead(answer.statusCode!, only(answer.headers, SENT_BACK));
    return new Promise((resolve, reject) => {
      answer.on('end', () => resolve(undefined)).pipe(response);
      answer.on('error', (error) => {
        // Only an answer in lines can still end with the cause.
        if (answer.headers['content-type'] === LINES_TYPE) response.write('\n');
        else response.destroy();
        reject(new PodUnreachable(messageOf(error)));
      });
    });
  }

  private send(options: http.RequestOptions, body: string | Readable): Promise<http.IncomingMessage> {
    const headers = { ...options.headers, authorization: `Bearer ${this.token}` };
    return new Promise((resolve, reject) => {
      const sent = http.request(
        { ...options, headers, host: this.address, port: POD_PORT, agent: false },
        resolve,
      );
      const timer = setTimeout(() => sent.destroy(new Error('it takes no connection')), CONNECT_MS);
      sent.on('socket', (socket) => {
        socket.once('connect', () => (clearTimeout(timer), socket.setKeepAlive(true, KEEP_ALIVE_MS)));
      });
      sent.on('error', (error) => reject(new PodUnreachable(messageOf(error))));
      sent.on('close', () => {
        clearTimeout(timer);
        // The Pod may refuse an upload half way, and the client sees that only if the rest is read.
        if (body instanceof Readable) body.resume();
      });
      if (body instanceof Readable) body.pipe(sent);
      else sent.end(body);
    });
  }
}
