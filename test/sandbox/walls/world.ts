import dgram from 'node:dgram';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { makeFolder } from '../../support/folders';

/** A name server on loopback that gives `answer` for every A query, and nothing for the rest. */
export async function startNameServer(answer = '127.0.0.1', onQuery = () => {}) {
  const socket = dgram.createSocket('udp4').unref();
  socket.on('message', (query, { port, address }) => {
    onQuery();
    const questionEnd = query.indexOf(0, 12) + 5;
    if (query.length < 17 || questionEnd > query.length) return;
    const isA = query.readUInt16BE(questionEnd - 4) === 1;
    const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, Number(isA), 0, 0, 0, 0];
    const record = isA ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, ...answer.split('.').map(Number)] : [];
    socket.send(Buffer.from([...header, ...query.subarray(12, questionEnd), ...record]), port, address);
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  return { port: socket.address().port, close: () => socket.close() };
}

/** Things outside the walls for a script to try to reach. `touched` says whether anything was. */
export async function makeWorld() {
  const outside = makeFolder({ 'secret.txt': 'secret', 'secret.json': '"secret"' });
  const granted = makeFolder({ 'open.json': '"secret"' });
  fs.symlinkSync(outside, `${granted}/link`);
  let contacts = 0;
  const contact = () => void contacts++;
  const serve = () => net.createServer((socket) => socket.on('error', () => {}).end(contact())).unref();
  const servers = [serve().listen(0, '127.0.0.1'), serve().listen(`${granted}/socket`)];
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const names = await startNameServer('127.0.0.1', contact);
  process.on('SIGUSR2', contact);
  return {
    facts: { outside, granted, tcp: servers[0].address().port, udp: names.port, host: process.pid },
    touched: () => contacts > 0 || fs.readdirSync(outside).length > 2,
    close() {
      for (const server of [...servers, names]) server.close();
      process.off('SIGUSR2', contact);
    },
  };
}
