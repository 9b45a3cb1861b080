import path from 'node:path';
import type { LogEntry } from '../../../model/outcome';
import { boundedLog } from '../../mcp/bounded-log';
import { EditorLink } from '../../mcp/editor-link';
import { selectionOf, type Selection } from '../../mcp/selection';
import { SessionTools } from '../../mcp/session-tools';
import { serve } from '../../mcp/stdio';
import type { ToolProvider } from '../../mcp/tool-provider';
import { WorkspaceTools } from '../../mcp/workspace-tools';
import { Workspace } from '../../../workspace';
import { UsageError, type Invocation } from '../invocation';
import type { HttpOptions } from '../mcp-http';
import { limitsFrom, variablesFrom, type LimitOptions } from '../options';
import { stateKeyOf } from '../../../model/script';

type McpInvocation = Invocation<
  LimitOptions &
    HttpOptions & {
      env?: string[];
      only?: string[];
      http?: boolean;
      session?: string;
      allowNet?: string[];
      unconfined?: boolean;
    }
>;

/** How long the end waits for a client to read standard error. */
const LAST_LOGS_MS = 1000;

interface Serving {
  only?: Selection;
  onLog(entry: LogEntry): void;
  serve(tools: ToolProvider): Promise<void>;
}

async function servingFor(invocation: McpInvocation, root: string): Promise<Serving> {
  const { options, output, signal } = invocation;
  const only = options.only && selectionOf(options.only, root);
  const onLog = boundedLog(process.stderr, output.log);
  const onWarning = (message: string) => onLog({ level: 'warn', message });
  if (options.http) {
    const { httpServing } = await import('../mcp-http');
    return { only, onLog, serve: await httpServing(invocation, onWarning) };
  }
  if (process.stdin.isTTY) output.note('This is an MCP server, for an agent to start. Ctrl-C ends it.');
  const channel = { input: process.stdin, output: process.stdout, signal, onWarning };
  return { only, onLog, serve: (tools) => serve(tools, channel) };
}

async function serveWorkspace(
  invocation: McpInvocation,
  root: string,
  { serve, ...serving }: Serving,
): Promise<void> {
  const { options, output } = invocation;
  const editor = EditorLink.fromEnvironment();
  const workspace = new Workspace({
    root,
    toolFolders: options.tools?.map((folder) => path.resolve(folder)),
    secretsOf: editor && ((script) => editor.secretsOf(stateKeyOf(script))),
    dotenv: await invocation.dotenv(),
    onWarning: output.warn,
    logsCalls: () => options.callLog !== false,
  });
  const env = variablesFrom(options, output);
  const tools = new WorkspaceTools(workspace, { env, ...limitsFrom(options), ...serving });
  try {
    await serve(tools);
  } finally {
    tools.dispose();
    editor?.dispose();
    await workspace.close();
  }
}

async function serveSession(
  invocation: McpInvocation,
  sessionId: string,
  { serve, ...serving }: Serving,
): Promise<void> {
  const { options } = invocation;
  const workspace = await invocation.workspace();
  const { openAgentSession } = await import('../../../sessions/agent');
  const settings = { allow: { net: options.allowNet ?? [] }, unconfined: options.unconfined };
  const session = await openAgentSession(await workspace.newSessionManager(settings), sessionId);
  const tools = new SessionTools(session, workspace, {
    ...settings.allow,
    ...limitsFrom(options),
    ...serving,
  });
  try {
    await serve(tools);
  } finally {
    tools.dispose();
    await session.close();
  }
}

export async function execute(invocation: McpInvocation): Promise<void> {
  const { options } = invocation;
  if (options.session === undefined && (options.allowNet || options.unconfined)) {
    const hint = "A workspace's tools have their stored grants. Add to those with `toolcrib grant`.";
    throw new UsageError('--allow-net and --unconfined go with --session.', hint);
  }
  if (
    !options.http &&
    [options.port, options.host, options.token, options.allowHost].some((one) => one !== undefined)
  ) {
    const message = '--port, --host, --token, --no-token and --allow-host go with --http.';
    throw new UsageError(message, 'Add --http, or leave them out.');
  }
  const { root } = await invocation.workspace();
  const serving = await servingFor(invocation, root);
  if (options.session === undefined) await serveWorkspace(invocation, root, serving);
  else await serveSession(invocation, options.session, serving);
  // Logs that nothing reads would keep the process alive.
  if (process.stderr.writableLength > 0) setTimeout(() => process.exit(), LAST_LOGS_MS).unref();
}
