import { once } from 'node:events';
import type { Server } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { messageOf, systemCodeOf, ToolcribError } from '../../base/errors';

/** A host as it is written in a URL. */
export const bracketed = (host: string): string => (isIPv6(host) ? `[${host}]` : host);

export function cannotListen(error: unknown, port: number, host: string): ToolcribError {
  const isTaken = systemCodeOf(error) === 'EADDRINUSE';
  const cause = isTaken ? 'another program has that port' : messageOf(error);
  return new ToolcribError('INVALID_PARAMS', `Cannot listen on ${host}, port ${port}: ${cause}.`, {
    hint: isTaken
      ? 'Choose another --port; 0 picks a free one.'
      : 'Give --host an address of this machine, and a --port that you may use.',
  });
}

/** Gives the address that it listens on. */
export async function listen(
  server: Server,
  port: number,
  host: string,
  onWarning: (message: string) => void,
): Promise<AddressInfo> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw cannotListen(error, port, host);
  }
  server.on('error', (error) => onWarning(messageOf(error)));
  return server.address() as AddressInfo;
}

/** Disconnects every client. */
export function closeServer(server: Server): Promise<void> {
  return new Promise((resolve) => {
    server.close(() => resolve());
    server.closeAllConnections();
  });
}
