// Runs inside a sandbox, and carries MCP between its standard streams and a server at a URL. Its source is passed
// as one command-line argument, and the SDK's transports are too large for that.
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../../base/errors';
import type { BridgeTarget } from './config';
import { eventsIn, request } from './http';

type Send = (json: string) => Promise<void>;

/** The host shows this message, and starts another bridge at the next call. */
function fail(cause: unknown): never {
  console.error(messageOf(cause));
  process.exit(1);
}

function deliver(json: string): { id?: unknown; method?: string; result?: { protocolVersion?: string } } {
  const message = JSON.parse(json) as ReturnType<typeof deliver>;
  console.log(JSON.stringify(message));
  return message;
}

function streamable(url: URL, headers: OutgoingHttpHeaders): Send {
  async function* messagesIn(response: IncomingMessage): AsyncGenerator<string> {
    if (!response.headers['content-type']?.includes('event-stream')) yield text(response);
    else for await (const { data } of eventsIn(response)) yield data;
  }
  async function ask(json: string): Promise<void> {
    const response = await request(url, headers, json);
    const session = response.headers['mcp-session-id'];
    if (session) headers['mcp-session-id'] = session;
    for await (const each of messagesIn(response)) {
      const { method, result } = deliver(each);
      if (result?.protocolVersion) headers['mcp-protocol-version'] ??= result.protocolVersion;
      if (method === undefined) return void response.destroy();
    }
    throw new Error('The server hung up without an answer.');
  }
  return async (json) => {
    const { id, method } = JSON.parse(json) as ReturnType<typeof deliver>;
    // Requests run side by side. All else keeps its order.
    if (id !== undefined && method !== undefined) ask(json).catch(fail);
    else (await request(url, headers, json)).resume();
  };
}

async function eventStream(url: URL, headers: OutgoingHttpHeaders): Promise<Send> {
  const events = eventsIn(await request(url, headers));
  const first = await events.next();
  if (first.done || first.value.event !== 'endpoint')
    fail('The server named no endpoint. Try the type streamable_http.');
  const endpoint = new URL(first.value.data, url);
  if (endpoint.origin !== url.origin) fail(`The server's endpoint is on another origin, ${endpoint.origin}.`);
  void (async () => {
    for await (const { event = 'message', data } of events) if (event === 'message') deliver(data);
    throw new Error('The server closed its event stream.');
  })().catch(fail);
  return async (json) => void (await request(endpoint, headers, json)).resume();
}

async function main({ url, headers, isStreamable }: BridgeTarget): Promise<void> {
  const send = await (isStreamable ? streamable : eventStream)(new URL(url), headers);
  for await (const line of createInterface({ input: process.stdin })) await send(line);
}

main(JSON.parse(process.env.MCP_TARGET ?? '') as BridgeTarget).catch(fail);
