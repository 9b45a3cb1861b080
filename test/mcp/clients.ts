import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as HttpTransport1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  LoggingMessageNotificationSchema,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { shippedFile } from '../../src/shipped';
import { until } from '../editor/support/until';
import { commandLine } from '../support/cli';
import { connect } from './client';

export const NEWEST = '2026-07-28';

/** `toolcrib mcp --http` on a free port of loopback. */
export async function startHttp(root, home, ...flags) {
  const args = ['mcp', '--http', '--port', '0', ...flags];
  const { child, printed, ended } = commandLine(root, { home, env: { TOOLCRIB_TOKEN: '' } }).start(args);
  const listening = () => /^listening on (\S+)\n(?:token: (\S+))?/.exec(printed.stdout);
  await until('it to listen', () => listening() ?? child.exitCode !== null);
  if (!listening()) throw new Error(printed.stderr);
  const [, url, token] = listening();
  return { url: new URL(url), token, printed, stop: () => (child.kill(), ended) };
}

/** Version 1 or 2 of the official client behind one face, with a server of its own. */
export async function agentOf({ sdk, over }, root, home) {
  const server = over === 'HTTP' && (await startHttp(root, home));
  const httpOptions = { requestInit: { headers: { authorization: `Bearer ${server.token}` } } };
  const seen = { changes: 0, logs: [], stderr: '' };
  const [onChange, onLog] = [() => void seen.changes++, ({ params }) => void seen.logs.push(params)];
  let client, stderr;
  if (sdk === 1) {
    if (server) {
      client = new Client1({ name: 'test', version: '1.0.0' });
      await client.connect(new HttpTransport1(server.url, httpOptions));
    } else {
      const connected = await connect(root, home);
      [client, stderr] = [connected.client, () => connected.seen.stderr];
    }
    client.setNotificationHandler(ToolListChangedNotificationSchema, onChange);
    client.setNotificationHandler(LoggingMessageNotificationSchema, onLog);
  } else {
    const transport = server
      ? new StreamableHTTPClientTransport(server.url, httpOptions)
      : new StdioClientTransport({
          command: process.execPath,
          args: [shippedFile('cli.js'), 'mcp', '--workspace', root],
          env: { ...process.env, TOOLCRIB_HOME: home },
          stderr: 'pipe',
        });
    transport.stderr?.on('data', (text) => (seen.stderr += text));
    stderr = () => seen.stderr;
    client = new Client(
      { name: 'test', version: '2.0.0' },
      { versionNegotiation: { mode: { pin: NEWEST } } },
    );
    client.setNotificationHandler('notifications/tools/list_changed', onChange);
    client.setNotificationHandler('notifications/message', onLog);
    await client.connect(transport);
    await client.listen({ toolsListChanged: true });
  }
  return {
    client,
    seen,
    stderr: server ? () => server.printed.stderr : stderr,
    call: (params, options?) =>
      sdk === 1 ? client.callTool(params, undefined, options) : client.callTool(params, options),
    async close() {
      await client.close();
      return server ? server.stop() : {};
    },
  };
}
