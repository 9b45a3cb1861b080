import type { Readable, Writable } from 'node:stream';
import type { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { announce, createServer, type Identity } from './server';
import { ToolCalls } from './tool-calls';
import type { ToolProvider } from './tool-provider';
import { StdioTransport } from './transport';

export interface Channel {
  input: Readable;
  output: Writable;
  signal: AbortSignal;
  identity?: Identity;
  onWarning(message: string): void;
}

/** Serves one client, in the revision that it opens with, until the input ends or the signal is aborted. */
export async function serve(
  provider: ToolProvider,
  { input, output, signal, identity, onWarning }: Channel,
): Promise<void> {
  const served = { provider, calls: new ToolCalls(provider), identity, onWarning };
  const transport = new StdioTransport(input, output);
  // A client that probes for the newest revision and then falls back gets a second server.
  let server: Server | undefined;
  const connection = serveStdio(({ era }) => (server = createServer(served, era)), {
    transport,
    onerror: (error) => onWarning(error.message),
  });
  provider.onChange = (list) => server && announce(server, list);

  const stop = () => void connection.close();
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  await transport.closed;
  signal.removeEventListener('abort', stop);
  provider.onChange = undefined;
}
