import type { LookupAddress } from 'node:dns';
import { once } from 'node:events';
import type { ClientRequest, IncomingMessage, RequestOptions } from 'node:http';
import net from 'node:net';
import { BROKER_ERROR_HEADER, BROKER_LOOK_UP_PATH, splice } from '../../../protocol/broker';
import { refusal } from './denier';

const LOOPBACK = '127.0.0.1';

function failureIn({ headers }: IncomingMessage, syscall: string, target: string): Error {
  const code = String(headers[BROKER_ERROR_HEADER]);
  if (code === 'ERR_ACCESS_DENIED') return refusal(`The sandbox denied the network address ${target}`);
  return Object.assign(new Error(`${syscall} ${code} ${target}`), { code, syscall });
}

/** The guest's side of the host's broker. Make it before `net` is patched. */
export class Tunnels {
  private readonly nativeConnect: (to: net.SocketConnectOpts) => net.Socket = net.Socket.prototype.connect;
  private readonly nativeListen: (at: net.ListenOptions) => net.Server = net.Server.prototype.listen;
  /** A script may look a name up and then connect to the address, but the grant is for the name. */
  private readonly names = new Map<string, string[]>();

  constructor(
    private readonly broker: string,
    private readonly grants: readonly string[],
  ) {}

  /**
   * Connects `socket` to `host:port`. It goes through a loopback port that serves once, because a TLS socket is
   * bound to TCP before it connects and cannot be pointed at a Unix socket.
   */
  async connect(socket: net.Socket, host: string, port: number): Promise<void> {
    const target = `${this.grantedSpelling(host, port)}:${port}`;
    const request = await this.request({ method: 'CONNECT', path: target });
    const [answer, tunnel, head] = (await once(request, 'connect')) as [IncomingMessage, net.Socket, Buffer];
    if (answer.statusCode !== 200) {
      tunnel.destroy();
      throw failureIn(answer, 'connect', target);
    }
    tunnel.on('error', () => undefined).unshift(head);
    const relay = net.createServer({ allowHalfOpen: true, noDelay: true }, (accepted) => {
      socket.off('close', abandon);
      relay.close();
      splice(accepted, tunnel);
    });
    const abandon = () => void (relay.close(), tunnel.destroy());
    await once(this.nativeListen.call(relay, { host: LOOPBACK, port: 0 }), 'listening');
    if (socket.destroyed) return abandon();
    socket.once('close', abandon);
    this.nativeConnect.call(socket, { host: LOOPBACK, port: (relay.address() as net.AddressInfo).port });
  }

  async lookUp(name: string): Promise<LookupAddress[]> {
    const request = await this.request({ path: BROKER_LOOK_UP_PATH + encodeURIComponent(name) });
    const [answer] = (await once(request, 'response')) as [IncomingMessage];
    const body = Buffer.concat(await answer.toArray()).toString();
    if (answer.statusCode !== 200) throw failureIn(answer, 'getaddrinfo', name);
    const found = JSON.parse(body) as LookupAddress[];
    for (const { address } of found)
      this.names.set(address, [...new Set([name, ...(this.names.get(address) ?? [])])]);
    return found;
  }

  /** Several names, and the address itself, may lead to one machine, each granted for another port. */
  private grantedSpelling(host: string, port: number): string {
    const spellings = [...(this.names.get(host) ?? []), net.isIPv6(host) ? `[${host}]` : host];
    const isGranted = (name: string) => this.grants.includes(name) || this.grants.includes(`${name}:${port}`);
    return spellings.find(isGranted) ?? spellings[0]!;
  }

  private async request(options: RequestOptions): Promise<ClientRequest> {
    // The class itself: while a case is recorded, the module's exports lead to the recorder.
    const { prototype } = (await import('node:http')).ClientRequest;
    const NativeRequest = prototype.constructor as typeof ClientRequest;
    const createConnection = () =>
      this.nativeConnect.call(new net.Socket({ allowHalfOpen: true }), { path: this.broker });
    return new NativeRequest({
      ...options,
      path: options.path?.replace(/[^!-~]+/g, encodeURIComponent),
      createConnection,
    }).end();
  }
}
