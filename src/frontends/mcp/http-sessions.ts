import { randomUUID } from 'node:crypto';
import { WebStandardStreamableHTTPServerTransport, type Server } from '@modelcontextprotocol/server';
import { fieldsOf } from '../../base/json';
import { Refusal } from '../serve/request';
import { MCP_LIMITS } from './limits';
import { announce, createServer, type Served } from './server';
import type { ListName } from './tool-provider';

interface Session {
  server: Server;
  transport: WebStandardStreamableHTTPServerTransport;
  /** Its requests whose responses are still open. */
  open: number;
}

/** Before revision 2026-07-28, a client over HTTP needs a session to cancel a call or to hear of a change. */
export class HttpSessions {
  /** The longest unused first. */
  private readonly sessions = new Map<string, Session>();

  constructor(private readonly served: Served) {}

  /** A request with no session id opens one. `request.signal` must abort when its response has ended. */
  async fetch(request: Request, body: unknown): Promise<Response> {
    const given = request.headers.get('mcp-session-id');
    const id = given ?? randomUUID();
    const session = given === null ? await this.start(id) : this.sessions.get(id);
    if (!session) throw new Refusal('There is no such session. Start another with "initialize".', 404);
    this.sessions.delete(id);
    this.sessions.set(id, session);
    if (!request.signal.aborted) {
      session.open++;
      request.signal.addEventListener('abort', () => session.open--);
    }
    const response = await session.transport.handleRequest(request, { parsedBody: body });
    if (session.transport.sessionId === undefined) await session.server.close();
    // A cancelled call gets no answer, so its response would stay open.
    const { method, params } = fieldsOf(body);
    if (method === 'notifications/cancelled' && response.ok)
      session.transport.closeSSEStream(fieldsOf(params).requestId as string | number);
    return response;
  }

  announce(list: ListName): void {
    for (const { server } of this.sessions.values()) announce(server, list);
  }

  async close(): Promise<void> {
    await Promise.all([...this.sessions.values()].map(({ server }) => server.close()));
  }

  private async start(id: string): Promise<Session> {
    if (this.sessions.size >= MCP_LIMITS.sessions) this.endUnused();
    const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => id });
    const session = { server: createServer(this.served, 'legacy'), transport, open: 0 };
    session.server.onclose = () => this.sessions.delete(id);
    await session.server.connect(transport);
    return session;
  }

  /** Most clients leave without ending their session. */
  private endUnused(): void {
    const [id, unused] = [...this.sessions].find(([, { open }]) => open === 0) ?? [];
    if (!unused) {
      const message = `The server already has ${MCP_LIMITS.sessions} clients. Connect when one has left.`;
      throw new Refusal(message, 429, { 'retry-after': '1' });
    }
    this.sessions.delete(id!);
    void unused.server.close();
  }
}
