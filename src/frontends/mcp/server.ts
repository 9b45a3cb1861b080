import {
  CLIENT_INFO_META_KEY,
  ProtocolErrorCode,
  ResourceNotFoundError,
  Server,
  type Transport,
} from '@modelcontextprotocol/server';
import { version } from '../../../package.json';
import { fieldsOf } from '../../base/json';
import { decoded } from '../../schema/agents/repairs';
import { resultForRevision } from './older-blocks';
import { pageOf } from './pages';
import type { ToolCalls } from './tool-calls';
import type { ListName, ToolProvider } from './tool-provider';

/** Revision 2026-07-28 and later, or those before it, which open with `initialize`. */
export type Era = 'modern' | 'legacy';

export interface Identity {
  name: string;
  version: string;
}

export interface Served {
  provider: ToolProvider;
  calls: ToolCalls;
  /** What a client is told that it talks to, if not Toolcrib. */
  identity?: Identity;
  onWarning(message: string): void;
}

/** The SDK gives a missing resource the newest revision's error code, whereas the older ones have their own. */
class LegacyServer extends Server {
  override connect(transport: Transport): Promise<void> {
    const send = transport.send.bind(transport);
    transport.send = (message, options) =>
      'error' in message && 'uri' in fieldsOf(message.error.data)
        ? send({ ...message, error: { ...message.error, code: ProtocolErrorCode.ResourceNotFound } }, options)
        : send(message, options);
    return super.connect(transport);
  }
}

/** The protocol's side of one connection, or of one request where a revision has no connections. */
export function createServer({ provider, calls, identity, onWarning }: Served, era: Era): Server {
  const capabilities = { tools: { listChanged: true }, resources: { listChanged: true }, logging: {} };
  const server = new (era === 'legacy' ? LegacyServer : Server)(identity ?? { name: 'toolcrib', version }, {
    capabilities,
  });
  server.onerror = (error) => onWarning(error.message);

  // A client gets logs only if it asks. In the newest revision it does so in each request, which the SDK checks.
  let mayWantLogs = era === 'modern';
  server.use('logging/setLevel', (request, context, next) => {
    mayWantLogs = true;
    return next(request, context);
  });
  server.setRequestHandler('tools/list', async ({ params }) =>
    pageOf(await provider.listTools(), params?.cursor, onWarning),
  );
  // Some clients send `null` for no arguments, and some send the arguments as text.
  server.use('tools/call', (request, context, next) => {
    const sent: unknown = request.params?.arguments;
    if (sent !== null && typeof sent !== 'string') return next(request, context);
    const given = (typeof sent === 'string' ? (decoded(sent) ?? sent) : sent) ?? undefined;
    return next({ ...request, params: { ...request.params, arguments: given } }, context);
  });
  server.setRequestHandler('tools/call', async (request, { mcpReq, http }) => {
    const { name } = fieldsOf(fieldsOf(mcpReq.envelope)[CLIENT_INFO_META_KEY] ?? server.getClientVersion());
    const result = await calls.handle(request, mcpReq, {
      client: typeof name === 'string' ? name : undefined,
      mayWantLogs,
    });
    // A request over HTTP that has no session names its revision in a header.
    const revision = server.getNegotiatedProtocolVersion() ?? http?.req?.headers.get('mcp-protocol-version');
    return resultForRevision(result, revision ?? undefined);
  });
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
  server.setRequestHandler('resources/list', async () => ({ resources: await provider.listManuals() }));
  server.setRequestHandler('resources/read', async ({ params: { uri } }) => {
    const text = await provider.readManual(uri);
    if (text === undefined) throw new ResourceNotFoundError(uri, `There is no manual ${uri}.`);
    return { contents: [{ uri, mimeType: 'text/markdown', text }] };
  });
  return server;
}

export function announce(server: Server, list: ListName): void {
  const sending = list === 'tools' ? server.sendToolListChanged() : server.sendResourceListChanged();
  sending.catch((error: Error) => server.onerror?.(error));
}
