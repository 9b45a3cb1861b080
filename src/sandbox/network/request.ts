import http from 'node:http';
import type { Socket } from 'node:net';

/**
 * Sends a request over `socket`, and nowhere else. `http.request` will not do: VS Code replaces it with one that
 * ignores `createConnection` and picks a route of its own.
 */
export function requestOver(socket: Socket, options: http.RequestOptions): http.ClientRequest {
  return new http.ClientRequest({ ...options, createConnection: () => socket });
}
