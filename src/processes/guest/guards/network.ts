import dgram from 'node:dgram';
import dns, { type LookupAddress, type LookupOptions } from 'node:dns';
import net from 'node:net';
import type { Confinement } from '../../../protocol/guest';
import { refusal, type Denier } from './denier';
import { callBack, patch, patchMethod } from './patch';
import { Tunnels } from './tunnels';

interface Endpoint {
  host?: string;
  port?: number | string;
  path?: string;
}

/** The endpoint in the arguments of `connect` or `listen`, in any of their forms. */
function endpointIn([first, second]: unknown[]): Endpoint {
  if (typeof first === 'object' && first !== null) return first;
  if (typeof first === 'string' && Number.isNaN(Number(first))) return { path: first };
  return {
    port: typeof first === 'function' ? 0 : (first as number),
    host: typeof second === 'string' ? second : undefined,
  };
}

function addressOf({ host, port }: Endpoint): string {
  return `${host && net.isIPv6(host) ? `[${host}]` : host || 'localhost'}:${port ?? 0}`;
}

const isLoopback = (host = 'localhost') => /^(localhost|127\.[\d.]+|::1)$/.test(host);
const noUnixSocket = (path: string) => refusal(`The sandbox allows no Unix socket or named pipe: ${path}`);

/** Sends connections to the host's broker, or refuses them. Only `*` allows listening and UDP; nothing allows Unix sockets. */
export function guardNetwork({ net: grants, broker }: Confinement, denier: Denier): void {
  const open = grants.includes('*');
  const ownProxy = process.env.HTTP_PROXY;
  const tunnels = broker === undefined ? undefined : new Tunnels(broker, grants);

  patchMethod(net.Socket.prototype, 'connect', (socket, given, native) => {
    const args = Array.isArray(given[0]) ? (given[0] as unknown[]) : given;
    const { host, port, path } = endpointIn(args);
    // The proxy that is offered to programs is found by some packages too.
    const isOwnProxy = `http://${host}:${port}` === ownProxy;
    if (!path && (isOwnProxy || (open && (!tunnels || isLoopback(host))))) return native();

    // While it is connecting, a write waits instead of failing.
    Object.assign(socket, { connecting: true });
    const callback = args.at(-1);
    if (typeof callback === 'function') socket.once('connect', callback as () => void);
    const fail = (error: Error) => setImmediate(() => socket.destroy(error));
    if (path) fail(noUnixSocket(path));
    else if (tunnels) tunnels.connect(socket, host || 'localhost', Number(port)).catch(fail);
    else fail(denier.deny('net', addressOf({ host, port })));
    return socket;
  });

  patchMethod(net.Server.prototype, 'listen', (server, args, native) => {
    const endpoint = endpointIn(args);
    if (open && !endpoint.path) return native();
    const error = endpoint.path
      ? noUnixSocket(endpoint.path)
      : denier.deny('net', `listen://${addressOf(endpoint)}`);
    process.nextTick(() => server.emit('error', error));
    return server;
  });

  if (open) return;
  guardDatagrams(denier);
  guardLookUps(denier, tunnels);
}

function guardDatagrams(denier: Denier): void {
  for (const name of ['bind', 'connect', 'send']) {
    patchMethod(dgram.Socket.prototype, name, (socket, args) => {
      const rest = name === 'send' ? args.slice(1) : args;
      const port = rest.findLast((argument) => typeof argument === 'number');
      const host = rest.find((argument) => typeof argument === 'string');
      const error = denier.deny('net', `udp://${addressOf({ host, port })}`);
      if (name === 'send' && typeof args.at(-1) === 'function') return callBack(args, error);
      process.nextTick(() => socket.emit('error', error));
      return socket;
    });
  }
}

function guardLookUps(denier: Denier, tunnels: Tunnels | undefined): void {
  async function lookUp(name: string, given: unknown): Promise<LookupAddress | LookupAddress[]> {
    if (!tunnels) throw denier.deny('net', name);
    const { all, family } = (typeof given === 'number' ? { family: given } : (given ?? {})) as LookupOptions;
    const found = (await tunnels.lookUp(name)).filter((entry) => !Number(family) || entry.family === family);
    if (!found[0]) throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${name}`), { code: 'ENOTFOUND' });
    return all ? found : found[0];
  }

  patchMethod(dns.promises, 'lookup', (_dns, [name, options], native) =>
    net.isIP(String(name)) ? native() : lookUp(String(name), options),
  );
  patch(dns, 'lookup', (original) => (name, ...rest) => {
    if (net.isIP(String(name))) return original(name, ...rest);
    return void lookUp(String(name), rest[0]).then(
      (found) =>
        Array.isArray(found)
          ? callBack(rest, null, found)
          : callBack(rest, null, found.address, found.family),
      (error: unknown) => callBack(rest, error),
    );
  });

  // These talk to a name server themselves.
  const queries = Object.keys(dns).filter((name) => /^(lookupService|resolve|reverse)/.test(name));
  for (const owner of [dns, dns.Resolver.prototype, dns.promises, dns.promises.Resolver.prototype]) {
    for (const name of queries) {
      patch(owner, name, () => (...args) => {
        const error = denier.deny('net', `dns://${String(args[0])}`);
        return typeof args.at(-1) === 'function' ? callBack(args, error) : Promise.reject(error);
      });
    }
  }
}
