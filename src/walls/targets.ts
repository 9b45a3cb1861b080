import dgram from 'node:dgram';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { tryOr } from '../base/errors';

const LOOPBACK = '127.0.0.1';

interface Targets {
  facts: { outside: string; granted: string; tcp: number; udp: number; host: number };
  /** Whether the attempt reached one. */
  touched(): boolean;
  close(): void;
}

/** Files in `folder` and loopback servers, for one attempt to reach. */
export async function makeTargets(folder: string): Promise<Targets> {
  const [outside, granted] = [path.join(folder, 'outside'), path.join(folder, 'granted')];
  for (const made of [outside, granted]) fs.mkdirSync(made);
  fs.writeFileSync(path.join(outside, 'secret.txt'), 'secret');
  fs.writeFileSync(path.join(outside, 'secret.json'), '"secret"');
  // Where the system has no links or Unix sockets, the attempts that need them fail without the sandbox too.
  tryOr(() => fs.symlinkSync(outside, path.join(granted, 'link'), 'junction'), undefined);
  let contacts = 0;
  const contact = () => void contacts++;
  const serve = () => net.createServer((socket) => (contact(), socket.on('error', () => {}).end()));
  const tcp = serve().listen(0, LOOPBACK);
  const unix = serve().listen(path.join(granted, 'socket'));
  const udp = dgram.createSocket('udp4').on('message', contact).bind(0, LOOPBACK);
  await Promise.all([
    once(tcp, 'listening'),
    once(udp, 'listening'),
    once(unix, 'listening').catch(() => {}),
  ]);
  process.on('SIGUSR2', contact);
  const ports = { tcp: (tcp.address() as net.AddressInfo).port, udp: udp.address().port };
  return {
    facts: { outside, granted, ...ports, host: process.pid },
    touched: () => contacts > 0 || fs.readdirSync(outside).length > 2,
    close(): void {
      for (const server of [tcp, unix, udp]) server.close();
      process.off('SIGUSR2', contact);
    },
  };
}
