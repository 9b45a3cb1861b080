import dgram from 'node:dgram';
import dns from 'node:dns';
import net from 'node:net';
import type { Confinement } from '../../protocol/guest';
import { refusal, type Denier } from './denier';
import { callBack, patch } from './patch';

interface Endpoint {
  host?: string;
  port?: number | string;
  path?: string;
}

/** The endpoint in the arguments of `connect` or `listen`, in any of their forms. */
function endpointIn(args: unknown[]): Endpoint {
  const [first, second] = Array.isArray(args[0]) ? (args[0] as unknown[]) : args;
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

/** Refuses connections, listening, UDP and name look-ups. Unix sockets are refused even with a grant. */
export function guardNetwork(confinement: Confinement, denier: Denier): void {
  const open = confinement.net.includes('*');

  function objection(args: unknown[]): Error | undefined {
    const endpoint = endpointIn(args);
    if (endpoint.path) return refusal(`The sandbox allows no Unix socket or named pipe: ${endpoint.path}`);
    return open ? undefined : denier.deny('net', addressOf(endpoint));
  }

  patch(
    net.Socket.prototype,
    'connect',
    (original) =>
      function (...args) {
        const error = objection(args);
        if (!error) return original.apply(this, args);
        const socket = this as net.Socket;
        // While it is connecting, a write waits for the error instead of failing with one of its own.
        Object.assign(socket, { connecting: true });
        setImmediate(() => socket.destroy(error));
        return socket;
      },
  );

  patch(
    net.Server.prototype,
    'listen',
    (original) =>
      function (...args) {
        const error = objection(args);
        if (!error) return original.apply(this, args);
        process.nextTick(() => (this as net.Server).emit('error', error));
        return this;
      },
  );

  if (open) return;
  guardDatagrams(denier);
  guardLookUps(denier);
}

function guardDatagrams(denier: Denier): void {
  for (const name of ['bind', 'connect', 'send']) {
    patch(
      dgram.Socket.prototype,
      name,
      () =>
        function (...args) {
          const rest = name === 'send' ? args.slice(1) : args;
          const port = rest.findLast((argument) => typeof argument === 'number');
          const error = denier.deny(
            'net',
            addressOf({ port, host: rest.find((argument) => typeof argument === 'string') }),
          );
          if (name === 'send' && typeof args.at(-1) === 'function') return callBack(args, error);
          process.nextTick(() => (this as dgram.Socket).emit('error', error));
          return this;
        },
    );
  }
}

function guardLookUps(denier: Denier): void {
  const queries = Object.keys(dns).filter((name) => /^(lookup|resolve|reverse)/.test(name));
  const owners = [
    [dns, false],
    [dns.Resolver.prototype, false],
    [dns.promises, true],
    [dns.promises.Resolver.prototype, true],
  ] as const;
  for (const [owner, promised] of owners) {
    for (const name of queries) {
      patch(
        owner,
        name,
        (original) =>
          function (...args) {
            if (name === 'lookup' && net.isIP(String(args[0]))) return original.apply(this, args);
            const error = denier.deny('net', String(args[0]));
            return promised ? Promise.reject(error) : callBack(args, error);
          },
      );
    }
  }
}
