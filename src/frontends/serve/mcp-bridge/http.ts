import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import tls from 'node:tls';
import { createParser, type EventSourceMessage } from 'eventsource-parser';

/** A program in a sandbox has no network but the proxy, which lets granted hosts through. */
async function connectTo({ protocol, hostname, port }: URL): Promise<net.Socket> {
  const address = `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
  const denial = new Error(
    `The session may not reach ${address}, or nothing answers there. See --allow-net.`,
  );
  if (!process.env.HTTP_PROXY) throw denial;
  const tunnel = http.request(process.env.HTTP_PROXY, { method: 'CONNECT', path: address }).end();
  const [{ statusCode }, socket] = (await once(tunnel, 'connect')) as [http.IncomingMessage, net.Socket];
  if (statusCode !== 200) throw denial;
  if (protocol !== 'https:') return socket;
  const host = hostname.replace(/^\[|\]$/g, '');
  return tls.connect({ socket, host, ...(!net.isIP(host) && { servername: host }) });
}

/** POSTs `body`, or GETs without one. Rejects unless the status is a success. */
export async function request(
  url: URL,
  headers: http.OutgoingHttpHeaders,
  body?: string,
): Promise<http.IncomingMessage> {
  const socket = await connectTo(url);
  const options = {
    method: body === undefined ? 'GET' : 'POST',
    headers: {
      ...headers,
      host: url.host,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    },
    createConnection: () => socket,
  };
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    (url.protocol === 'https:' ? https : http).request(url, options, resolve).on('error', reject).end(body);
  });
  const { statusCode = 0 } = response;
  const { location } = response.headers;
  if (statusCode < 300) return response;
  response.destroy();
  throw new Error(
    `${url.origin} answered HTTP ${statusCode}${location ? `, with a redirect to ${location}` : ''}.`,
  );
}

/** The server-sent events of a response, without the empty ones that only keep it open. */
export async function* eventsIn(response: http.IncomingMessage): AsyncGenerator<EventSourceMessage> {
  const events: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => event.data && events.push(event) });
  const decoder = new TextDecoder();
  for await (const bytes of response as AsyncIterable<Buffer>) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    yield* events.splice(0);
  }
}
