import { lookup } from 'node:dns/promises';
import { MCP_PATH, McpHttpServer } from '../mcp/http';
import type { ToolProvider } from '../mcp/tool-provider';
import { bracketed, cannotListen } from '../serve/listen';
import { UsageError, type Invocation } from './invocation';
import { hostFrom, isLoopback, sayListening, tokenFrom, type Token } from './listening';

export interface HttpOptions {
  port?: number;
  host?: string;
  /** False for --no-token. */
  token?: string | false;
  allowHost?: string[];
}

const DEFAULT_PORT = 8001;

/** Checks the flags, and gives the function that serves until the command is stopped. */
export async function httpServing(
  invocation: Invocation<HttpOptions>,
  onWarning: (message: string) => void,
): Promise<(tools: ToolProvider) => Promise<void>> {
  const { options, output } = invocation;
  const { port = DEFAULT_PORT, allowHost = [] } = options;
  const host = hostFrom(options.host ?? '127.0.0.1');
  const hosts = [host, ...allowHost.map((name) => hostFrom(name, '--allow-host'))];
  const token: Token = options.token === false ? {} : tokenFrom(options.token);
  // It listens on the very address that is checked here.
  const { address } = await lookup(host).catch((error) => Promise.reject(cannotListen(error, port, host)));
  if (token.token === undefined && !isLoopback(address)) {
    const message = `--no-token is for loopback only: on ${host}, other machines could run your tools.`;
    throw new UsageError(message, 'Leave out --no-token, or --host.');
  }
  return async (tools) => {
    const server = new McpHttpServer(
      tools,
      { token: token.token, hosts, isLoopback: isLoopback(address) },
      onWarning,
    );
    try {
      const listening = await server.listen(port, address);
      sayListening(output, `http://${bracketed(host)}:${listening.port}${MCP_PATH}`, address, token);
      await invocation.interrupted();
    } finally {
      await server.close();
    }
  };
}
