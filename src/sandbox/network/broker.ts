import http from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { BROKER_ERROR_HEADER, BROKER_LOOK_UP_PATH, splice } from '../../protocol/broker';
import { systemCodeOf } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import type { ProxySettings } from '../../model/proxy';
import { Dialer, NotGranted, proxyFor, requestThrough, type LookUp } from './dialer';
import { formatAddress, HTTP_PORT, HTTPS_PORT, parseAddress, type Address } from './host-grants';
import { requestOver } from './request';

const ESTABLISHED = 'HTTP/1.1 200 Connection established\r\n\r\n';

/** A guest's only way out: an HTTP proxy on a local socket, which opens the connections that its grants allow. */
export class Broker {
  /** Called with `host:port` for each refusal. */
  onDenied: (target: string) => void = () => undefined;
  private readonly server = http.createServer({ requestTimeout: 0 });
  private readonly dialer: Dialer;
  private readonly clients = new Set<Duplex>();
  /** Tunnels whose plain HTTP is parsed here, because many proxies refuse to tunnel to port 80. */
  private readonly parsedTunnels = new WeakMap<Duplex, Address>();

  constructor(
    readonly socketPath: string,
    grants: readonly string[],
    lookUp?: LookUp,
    private readonly proxy?: ProxySettings,
  ) {
    this.dialer = new Dialer(grants, lookUp, proxy);
    this.server.maxConnections = LIMITS.connections;
    this.server
      .on('connection', (client: Socket) => this.track(client))
      .on('connect', (request, client, head) => void this.tunnel(request.url ?? '', client, head))
      .on('request', (request, response) => void this.serve(request, response))
      // If it cannot listen, the guest finds no socket and its connections fail.
      .on('error', () => undefined)
      .listen(socketPath)
      .unref();
  }

  dispose(): void {
    this.server.close();
    for (const client of this.clients) client.destroy();
  }

  private track(client: Socket): void {
    if (this.clients.has(client)) return;
    this.clients.add(client.unref());
    client.on('error', () => undefined).once('close', () => this.clients.delete(client));
  }

  private async tunnel(target: string, client: Duplex, head: Buffer): Promise<void> {
    const address = parseAddress(target);
    try {
      if (address?.port === undefined) throw new NotGranted();
      client.unshift(head);
      if (address.port === HTTP_PORT && proxyFor(address, this.proxy)) {
        await this.dialer.checkForProxy(address);
        this.parsedTunnels.set(client, address);
        client.write(ESTABLISHED);
        this.server.emit('connection', client);
        return;
      }
      const upstream = await this.dialer.connect(address, untilClosed(client));
      client.write(ESTABLISHED);
      splice(client, upstream.unref());
    } catch (error) {
      const { status, code } = this.refusal(error, address ? formatAddress(address) : target);
      client.end(
        `HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\n${BROKER_ERROR_HEADER}: ${code}\r\n\r\n`,
      );
    }
  }

  private async serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const { url = '', socket } = request;
    const tunnelled = this.parsedTunnels.get(socket);
    let address: Address | undefined;
    try {
      if (!tunnelled && url.startsWith(BROKER_LOOK_UP_PATH)) {
        address = parseAddress(decodeURIComponent(url.slice(BROKER_LOOK_UP_PATH.length)));
        if (!address) throw new NotGranted();
        response.end(JSON.stringify(await this.dialer.resolve(address)));
        return;
      }
      const wanted = new URL(url, tunnelled && `http://${formatAddress(tunnelled)}`);
      address = parseAddress(
        `${wanted.hostname}:${wanted.port || (wanted.protocol === 'https:' ? HTTPS_PORT : HTTP_PORT)}`,
      );
      if (!address || !/^https?:$/.test(wanted.protocol)) throw new NotGranted();
      await this.forward(address, wanted, request, response);
    } catch (error) {
      if (response.headersSent) return void response.destroy();
      const { status, code, text } = this.refusal(error, address ? formatAddress(address) : url);
      response
        .writeHead(status, { [BROKER_ERROR_HEADER]: code, 'content-type': 'text/plain' })
        .end(`${text}\n`);
    }
  }

  /** A request that comes without a tunnel: plain HTTP from programs, and HTTPS too from some packages. */
  private async forward(
    address: Address,
    url: URL,
    request: http.IncomingMessage,
    response: http.ServerResponse,
  ) {
    const { 'proxy-connection': _keepAlive, 'proxy-authorization': _credentials, ...sent } = request.headers;
    const signal = untilClosed(response);
    const options = { method: request.method, headers: { ...sent, host: url.host }, signal };
    const secure = url.protocol === 'https:';
    const proxy = secure ? undefined : proxyFor(address, this.proxy);
    let outgoing: http.ClientRequest;
    if (proxy) {
      await this.dialer.checkForProxy(address);
      outgoing = requestThrough(proxy, { ...options, path: url.href });
    } else {
      const socket = await this.dialer[secure ? 'connectSecurely' : 'connect'](address, signal);
      outgoing = requestOver(socket, { ...options, path: url.pathname + url.search });
    }
    const answer = await new Promise<http.IncomingMessage>((resolve, reject) =>
      request.pipe(outgoing).on('response', resolve).on('error', reject),
    );
    answer
      .on('error', () => response.destroy())
      .pipe(response.writeHead(answer.statusCode!, answer.rawHeaders));
  }

  private refusal(error: unknown, target: string): { status: number; code: string; text: string } {
    if (error instanceof NotGranted) {
      this.onDenied(target);
      return {
        status: 403,
        code: 'ERR_ACCESS_DENIED',
        text: `The sandbox denied the network address ${target}`,
      };
    }
    const code = systemCodeOf(error) ?? 'ECONNRESET';
    return { status: 502, code, text: `${target} cannot be reached: ${code}` };
  }
}

function untilClosed(stream: { once(event: 'close', listener: () => void): unknown }): AbortSignal {
  const controller = new AbortController();
  // Later than the stream's other listeners, so that what was written has gone on by then.
  stream.once('close', () => setImmediate(() => controller.abort()));
  return controller.signal;
}
