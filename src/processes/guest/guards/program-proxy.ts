import { createRequire } from 'node:module';
import { splice } from '../../../protocol/broker';

const START_TIMEOUT_MS = 30_000;

const FORWARDER = `
const net = require('node:net');
const { broker, port } = require('node:worker_threads').workerData;
const splice = ${splice.toString()};
const options = { allowHalfOpen: true };
const server = net.createServer(options, (client) => splice(client, net.connect({ ...options, path: broker })));
server.listen(0, '127.0.0.1', () => {
  Atomics.store(port, 0, server.address().port);
  Atomics.notify(port, 0);
});`;

/**
 * Offers the broker to started programs as an HTTP proxy on the sandbox's own loopback. It runs in a thread, since
 * a script that waits in `execSync` stops this one.
 */
export function offerProxyToPrograms(broker: string): void {
  // Loaded here, since most guests start no programs.
  const { Worker } = createRequire(__filename)('node:worker_threads') as typeof import('node:worker_threads');
  const port = new Int32Array(new SharedArrayBuffer(4));
  new Worker(FORWARDER, { eval: true, workerData: { broker, port }, stdout: true, stderr: true }).unref();
  Atomics.wait(port, 0, 0, START_TIMEOUT_MS);
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy']) {
    process.env[name] = `http://127.0.0.1:${port[0]}`;
  }
}
