import type { Readable, Writable } from 'node:stream';
import type { Resource, Tool } from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../../package.json';
import { loadSdk } from './load-sdk';
import { isToolCall, ToolCalls, type CallTool } from './tool-calls';
import { LineTransport } from './transport';

const RESOURCE_NOT_FOUND = -32002;

/** What a server offers: a workspace's tools, or a session's. */
export interface ToolProvider {
  listTools(): Promise<Tool[]>;
  callTool: CallTool;
  listManuals?(): Promise<Resource[]>;
  /** Undefined where there is no such manual. */
  readManual?(uri: string): Promise<string | undefined>;
  /** Set by the server. */
  onChange?: (what: 'tools' | 'manuals') => void;
}

export interface Channel {
  input: Readable;
  output: Writable;
  signal: AbortSignal;
  onWarning(message: string): void;
}

const protocolError = (code: number, message: string) => Object.assign(new Error(message), { code });

/** Serves until the input ends or the signal is aborted. */
export async function serve(
  offering: ToolProvider,
  { input, output, signal, onWarning }: Channel,
): Promise<void> {
  const sdk = loadSdk();
  const capabilities = { tools: { listChanged: true }, resources: { listChanged: true } };
  const server = new sdk.Server({ name: 'toolcrib', version }, { capabilities });
  const warn = (error: Error) => onWarning(error.message);
  server.onerror = warn;

  server.setRequestHandler(sdk.ListToolsRequestSchema, async () => ({ tools: await offering.listTools() }));
  server.setRequestHandler(sdk.ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(sdk.ListResourcesRequestSchema, async () => ({
    resources: (await offering.listManuals?.()) ?? [],
  }));
  server.setRequestHandler(sdk.ReadResourceRequestSchema, async ({ params: { uri } }) => {
    const text = await offering.readManual?.(uri);
    if (text !== undefined) return { contents: [{ uri, mimeType: 'text/markdown', text }] };
    throw protocolError(RESOURCE_NOT_FOUND, `There is no manual ${uri}.`);
  });
  offering.onChange = (what) =>
    void (what === 'tools' ? server.sendToolListChanged() : server.sendResourceListChanged()).catch(warn);

  const closed = new Promise<void>((resolve) => (server.onclose = resolve));
  const stop = () => void server.close();
  const calls = new ToolCalls(offering.callTool.bind(offering), (message) => void transport.send(message));
  const transport = new LineTransport(input, output, {
    check: (message) => (isToolCall(message) ? message : sdk.JSONRPCMessageSchema.parse(message)),
    take: (message) => calls.take(message),
  });
  await server.connect(transport);
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  await closed;
  calls.dispose();
  signal.removeEventListener('abort', stop);
  offering.onChange = undefined;
}
