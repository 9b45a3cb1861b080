import http from 'node:http';
import type { AddressInfo } from 'node:net';
import {
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  ProtocolErrorCode,
  type McpHttpHandler,
} from '@modelcontextprotocol/server';
import { messageOf } from '../../base/errors';
import { MIB } from '../../base/limits';
import { closeServer, listen } from '../serve/listen';
import { bytesOf, Refusal, shown } from '../serve/request';
import { guardFor, type Access } from './http-guard';
import { HttpSessions } from './http-sessions';
import { MCP_LIMITS } from './limits';
import { createServer } from './server';
import { ToolCalls } from './tool-calls';
import type { ToolProvider } from './tool-provider';

export const MCP_PATH = '/mcp';
/** JSON-RPC leaves this code to the server. */
const REFUSED = -32000;
/** A request this small, such as a cancellation, is read however busy the server is. */
const SMALL_BYTES = 64 * 1024;
/** Longer than clients keep an idle connection, so that none closes just as a request is sent. */
const KEEP_ALIVE_MS = 10 * 60_000;

function errorResponse(status: number, code: number, message: string, headers = {}): Response {
  return Response.json({ jsonrpc: '2.0', id: null, error: { code, message } }, { status, headers });
}

async function send({ status, headers, body }: Response, response: http.ServerResponse): Promise<void> {
  const reader = body?.getReader();
  const stop = () => void reader?.cancel().catch(() => {});
  if (response.destroyed) return stop();
  response.on('close', stop).writeHead(status, Object.fromEntries(headers));
  if (headers.get('content-type') === 'text/event-stream') response.flushHeaders();
  // The SDK queues without limit whatever is not taken from it, so a client that stops reading is dropped.
  for (let chunk; (chunk = (await reader?.read())?.value as Uint8Array | undefined);) {
    if (response.writableLength > MCP_LIMITS.resultBytes) return void response.destroy();
    response.write(chunk);
  }
  response.end();
}

/** MCP's Streamable HTTP, in every revision, for many clients at once. */
export class McpHttpServer {
  private readonly guard: (request: http.IncomingMessage) => void;
  private readonly handler: McpHttpHandler;
  private readonly sessions: HttpSessions;
  private readonly server = http.createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    this.handle(request, response).catch((thrown) => {
      this.onWarning(messageOf(thrown));
      response.destroy();
    });
  });
  /** Of the requests that are not yet answered. */
  private heldBytes = 0;

  constructor(
    private readonly provider: ToolProvider,
    access: Access,
    private readonly onWarning: (message: string) => void,
  ) {
    const served = { provider, calls: new ToolCalls(provider, MCP_LIMITS.callsAtOnce), onWarning };
    this.guard = guardFor(access);
    this.sessions = new HttpSessions(served);
    this.handler = createMcpHandler(({ era }) => createServer(served, era), {
      onerror: (error) => onWarning(error.message),
      maxSubscriptions: MCP_LIMITS.sessions,
    });
    this.server.maxConnections = MCP_LIMITS.connections;
    provider.onChange = (list) => {
      this.sessions.announce(list);
      if (list === 'tools') this.handler.notify.toolsChanged();
      else this.handler.notify.resourcesChanged();
    };
  }

  listen(port: number, host: string): Promise<AddressInfo> {
    return listen(this.server, port, host, this.onWarning);
  }

  /** Cancels the calls under way. */
  async close(): Promise<void> {
    this.provider.onChange = undefined;
    await Promise.all([this.handler.close(), this.sessions.close()]);
    await closeServer(this.server);
  }

  private async handle(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const ended = new AbortController();
    response.on('close', () => ended.abort());
    const answer = await this.answer(request, ended.signal).catch((thrown: unknown) => {
      if (thrown instanceof Refusal)
        return errorResponse(thrown.status, REFUSED, thrown.message, thrown.headers);
      return errorResponse(500, ProtocolErrorCode.InternalError, messageOf(thrown));
    });
    await send(answer, response);
  }

  private async answer(incoming: http.IncomingMessage, signal: AbortSignal): Promise<Response> {
    this.guard(incoming);
    const { method = '', url = '' } = incoming;
    const [path = ''] = url.split('?', 1);
    if (path.replace(/\/$/, '') !== MCP_PATH)
      throw new Refusal(`There is nothing at ${shown(path)}. The server is at ${MCP_PATH}.`, 404);
    if (!['POST', 'GET', 'DELETE'].includes(method))
      throw new Refusal(`MCP does not use ${method}.`, 405, { allow: 'GET, POST, DELETE' });

    let body: unknown;
    if (method === 'POST') {
      const bytes = await this.read(incoming, signal);
      try {
        body = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
      } catch {
        return errorResponse(
          400,
          ProtocolErrorCode.ParseError,
          'The body must be a JSON-RPC message in UTF-8.',
        );
      }
    }
    const headers = Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]);
    const request = new Request(`http://localhost${MCP_PATH}`, { method, headers, signal });
    const wantsSession = request.headers.has('mcp-session-id') || isInitializeRequest(body);
    return wantsSession && (await isLegacyRequest(request, body))
      ? this.sessions.fetch(request, body)
      : this.handler.fetch(request, { parsedBody: body });
  }

  private read(request: http.IncomingMessage, ended: AbortSignal): Promise<Buffer> {
    let held = 0;
    ended.addEventListener('abort', () => (this.heldBytes -= held));
    return bytesOf(request, (size) => {
      if (ended.aborted) return undefined;
      this.heldBytes += size - held;
      held = size;
      if (size <= SMALL_BYTES || this.heldBytes <= MCP_LIMITS.bytesAtOnce) return undefined;
      const message = `The requests under way hold over ${MCP_LIMITS.bytesAtOnce / MIB} MiB. Send this one again later.`;
      return new Refusal(message, 429, { 'retry-after': '1' });
    });
  }
}
