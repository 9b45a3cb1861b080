import type { Readable, Writable } from 'node:stream';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  ReadResourceRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../../package.json';
import type { ToolProvider } from './tool-provider';
import { handleToolCall, ToolCallSchema } from './tool-calls';
import { StdioTransport } from './transport';

const RESOURCE_NOT_FOUND = -32002;

export interface Channel {
  input: Readable;
  output: Writable;
  signal: AbortSignal;
  onWarning(message: string): void;
}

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
    handleToolCall(provider, request, extra, server.getClientVersion()?.name),
  );
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(ListResourcesRequestSchema, async () => ({
    resources: await provider.listManuals(),
  }));
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params: { uri } }) => {
    const text = await provider.readManual(uri);
    if (text !== undefined) return { contents: [{ uri, mimeType: 'text/markdown', text }] };
    throw Object.assign(new Error(`There is no manual ${uri}.`), { code: RESOURCE_NOT_FOUND });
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
