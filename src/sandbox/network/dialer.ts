import dns, { type LookupAddress } from 'node:dns';
import { once } from 'node:events';
import type http from 'node:http';
import net from 'node:net';
import tls from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';
import { isExcepted, namesProxy, type ProxySettings } from '../../model/proxy';
import {
  formatAddress,
  howGranted,
  HTTP_PORT,
  HTTPS_PORT,
  isLocalAddress,
  withoutBrackets,
  type Address,
} from './host-grants';
import { requestOver } from './request';

export type LookUp = (host: string) => Promise<LookupAddress[]>;

/** The grants do not allow this address. */
export class NotGranted extends Error {}

const systemLookUp: LookUp = (host) => dns.promises.lookup(host, { all: true });

/** The proxy that the user's environment, or else `settings`, names for an address. */
export function proxyFor(address: Address, settings?: ProxySettings): URL | undefined {
  if (/^(localhost|127\.[\d.]+|\[::1\])$/.test(address.host)) return undefined;
  const schemes =
    address.port === HTTP_PORT ? ['http'] : address.port === HTTPS_PORT ? ['https'] : ['https', 'http'];
  const proxy = namesProxy(process.env)
    ? schemes.map((scheme) => getProxyForUrl(`${scheme}://${formatAddress(address)}`)).find(Boolean)
    : settings && !isExcepted(settings, address.host, address.port) && settings.url;
  return proxy && /^https?:/.test(proxy) && URL.canParse(proxy) ? new URL(proxy) : undefined;
}

/** What a server's certificate must name. TLS does not allow an IP address as the server name. */
const identityOf = (host: string) => ({ host, servername: net.isIP(host) ? undefined : host });

export function requestThrough(proxy: URL, { headers, ...options }: http.RequestOptions): http.ClientRequest {
  const credentials = proxy.username && decodeURIComponent(`${proxy.username}:${proxy.password}`);
  const authorization = credentials && {
    'proxy-authorization': `Basic ${Buffer.from(credentials).toString('base64')}`,
  };
  const host = withoutBrackets(proxy.hostname);
  const socket =
    proxy.protocol === 'https:'
      ? tls.connect({ ...identityOf(host), port: Number(proxy.port || HTTPS_PORT) })
      : net.createConnection({ host, port: Number(proxy.port || HTTP_PORT) });
  return requestOver(socket, { ...options, headers: { ...headers, ...authorization } });
}

/** Opens the connections that a set of grants allows, and no others. */
export class Dialer {
  constructor(
    private readonly grants: readonly string[],
    private readonly lookUp: LookUp = systemLookUp,
    private readonly proxy?: ProxySettings,
  ) {}

  /** The addresses that may be used for a name. They are what is dialled, so a second answer cannot differ. */
  async resolve(address: Address): Promise<LookupAddress[]> {
    const granted = howGranted(this.grants, address);
    if (!granted) throw new NotGranted();
    const host = withoutBrackets(address.host);
    const found = net.isIP(host) ? [{ address: host, family: net.isIP(host) }] : await this.lookUp(host);
    const usable = found.filter(({ address: ip }) => granted === 'by name' || !isLocalAddress(ip));
    if (usable.length === 0) throw new NotGranted();
    return usable;
  }

  /** Behind a proxy, outside names often do not resolve here, and that is no reason to refuse. */
  async checkForProxy(address: Address): Promise<void> {
    if (howGranted(this.grants, address) === 'by name') return;
    await this.resolve(address).catch((error: unknown) => {
      if (error instanceof NotGranted) throw error;
    });
  }

  async connect(address: Address, signal: AbortSignal): Promise<net.Socket> {
    const proxy = proxyFor(address, this.proxy);
    if (proxy) return this.tunnel(proxy, address, signal);
    const found = await this.resolve(address);
    const socket = net.createConnection({
      host: withoutBrackets(address.host),
      port: address.port!,
      lookup: (_host, _options, done) => done(null, found),
      autoSelectFamily: true,
      allowHalfOpen: true,
      noDelay: true,
      signal,
    });
    await once(socket, 'connect');
    return socket;
  }

  async connectSecurely(address: Address, signal: AbortSignal): Promise<net.Socket> {
    const socket = await this.connect(address, signal);
    return tls.connect({ ...identityOf(withoutBrackets(address.host)), socket });
  }

  private async tunnel(proxy: URL, address: Address, signal: AbortSignal): Promise<net.Socket> {
    await this.checkForProxy(address);
    const path = formatAddress(address);
    const request = requestThrough(proxy, { method: 'CONNECT', path, headers: { host: path }, signal }).end();
    const [{ statusCode }, socket, head] = (await once(request, 'connect')) as [
      http.IncomingMessage,
      net.Socket,
      Buffer,
    ];
    if (statusCode !== 200) {
      socket.destroy();
      throw Object.assign(new Error(`The proxy answered ${statusCode}.`), { code: 'EPROXY' });
    }
    socket.unshift(head);
    return socket;
  }
}
