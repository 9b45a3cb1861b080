import type { Readable, Writable } from 'node:stream';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  ReadResourceRequestSchema,
  type Resource,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../../package.json';
import { handleToolCall, ToolCallSchema, type CallTool } from './tool-calls';
import { StdioTransport } from './transport';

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
  provider: ToolProvider,
  { input, output, signal, onWarning }: Channel,
): Promise<void> {
  const capabilities = { tools: { listChanged: true }, resources: { listChanged: true } };
  const server = new Server({ name: 'toolcrib', version }, { capabilities });
  const warn = (error: Error) => onWarning(error.message);
  server.onerror = warn;

  server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: await provider.listTools() }));
  server.setRequestHandler(ToolCallSchema, (request, extra) =>
    handleToolCall(provider.callTool.bind(provider), request, extra),
  );
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(ListResourcesRequestSchema, async () => ({
    resources: (await provider.listManuals?.()) ?? [],
  }));
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params: { uri } }) => {
    const text = await provider.readManual?.(uri);
    if (text !== undefined) return { contents: [{ uri, mimeType: 'text/markdown', text }] };
    throw protocolError(RESOURCE_NOT_FOUND, `There is no manual ${uri}.`);
  });
  provider.onChange = (what) =>
    void (what === 'tools' ? server.sendToolListChanged() : server.sendResourceListChanged()).catch(warn);

  const closed = new Promise<void>((resolve) => (server.onclose = resolve));
  const stop = () => void server.close();
  await server.connect(new StdioTransport(input, output));
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  await closed;
  signal.removeEventListener('abort', stop);
  provider.onChange = undefined;
}
