import type { Readable, Writable } from 'node:stream';
import type { CallToolResult, Resource, Tool } from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../package.json';
import { isRecord } from '../protocol/json';
import { failure, type Observer, type Progress } from '../protocol/outcome';
import { loadSdk } from './load-sdk';
import { failureResult, withinLimit } from './results';
import { LineTransport } from './transport';

const METHOD_NOT_FOUND = -32601;
const INVALID_PARAMS = -32602;
const RESOURCE_NOT_FOUND = -32002;
// Small enough to leave the script's own steps their numbers.
const NUDGE = 1 / 1024;

/** What a server offers: a workspace's tools, or a session's. */
export interface Offering {
  listTools(): Promise<Tool[]>;
  callTool(name: string, args: Record<string, unknown>, observer: Observer): Promise<CallToolResult>;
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

/** The protocol wants a number that grows with every notification. An install or a script may give none. */
function ascending(): (progress: Progress) => { progress: number; total?: number; message?: string } {
  let last = -NUDGE;
  return ({ step = -1, total, message }) => {
    last = step > last ? step : last + NUDGE;
    return { progress: last, total: total && Math.max(total, last), message };
  };
}

/** Serves until the input ends or the signal is aborted. */
export async function serve(
  offering: Offering,
  { input, output, signal, onWarning }: Channel,
): Promise<void> {
  const sdk = loadSdk();
  const capabilities = { tools: { listChanged: true }, resources: { listChanged: true } };
  const server = new sdk.Server({ name: 'toolcrib', version }, { capabilities });
  const warn = (error: Error) => onWarning(error.message);
  server.onerror = warn;

  server.setRequestHandler(sdk.ListToolsRequestSchema, async () => ({ tools: await offering.listTools() }));
  // A handler set for tools/call has the SDK parse each request twice more and each result once, on the hot path.
  server.fallbackRequestHandler = async ({ method, params = {} }, extra) => {
    if (method !== 'tools/call') throw protocolError(METHOD_NOT_FOUND, 'Method not found');
    const { name } = params;
    const args = params.arguments ?? {};
    if (typeof name !== 'string' || !isRecord(args))
      throw protocolError(INVALID_PARAMS, 'tools/call takes a "name" and an object of "arguments".');
    const progressToken = params._meta?.progressToken;
    const next = ascending();
    const onProgress = (progress: Progress) => {
      if (progressToken === undefined) return;
      const notification = { ...next(progress), progressToken };
      extra.sendNotification({ method: 'notifications/progress', params: notification }).catch(warn);
    };
    return offering
      .callTool(name, args, { signal: extra.signal, onProgress })
      .then(withinLimit, (thrown) => failureResult(failure(thrown)));
  };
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
  await server.connect(new LineTransport(input, output, sdk.deserializeMessage));
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  await closed;
  signal.removeEventListener('abort', stop);
  offering.onChange = undefined;
}
