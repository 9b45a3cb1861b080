// The program that the installer starts: pnpm, tied to the life of its host.
import { subscribe } from 'node:diagnostics_channel';
import type { IncomingMessage } from 'node:http';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';

function dieWithHost(): void {
  const die = () => process.kill(process.pid, 'SIGKILL');
  if (!process.connected) die();
  process.on('disconnect', die);
  process.channel?.unref();
}

/** pnpm says nothing during a download, so the host could not tell a slow line from a dead one. */
function reportTraffic(): void {
  const bytesSeen = new Map<Socket, number>();
  subscribe('http.client.response.finish', (message) => {
    bytesSeen.set((message as { response: IncomingMessage }).response.socket, 0);
  });
  setInterval(() => {
    const moved = [...bytesSeen].some(([socket, bytes]) => socket.bytesRead > bytes);
    for (const socket of bytesSeen.keys()) bytesSeen.set(socket, socket.bytesRead);
    if (moved) process.send?.('traffic');
  }, 250).unref();
}

dieWithHost();
reportTraffic();
createRequire(__filename)('./pnpm.cjs');
