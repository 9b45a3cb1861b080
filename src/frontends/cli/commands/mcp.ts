import path from 'node:path';
import { EditorLink } from '../../mcp/editor-link';
import { serve, type Channel } from '../../mcp/server';
import { SessionTools } from '../../mcp/session-tools';
import { WorkspaceTools } from '../../mcp/workspace-tools';
import type { LogEntry } from '../../../model/outcome';
import { Workspace } from '../../../workspace';
import { EXIT, UsageError, type ExitCode, type Invocation } from '../invocation';
import { limitsFrom, variablesFrom, type LimitOptions } from '../options';

type McpInvocation = Invocation<
  LimitOptions & { env?: string[]; session?: string; allowNet?: string[]; unconfined?: boolean }
>;

async function serveWorkspace(
  { options, output }: McpInvocation,
  root: string,
  channel: Channel,
): Promise<void> {
  const editor = EditorLink.fromEnvironment();
  const workspace = new Workspace({
    root,
    toolFolders: options.tools?.map((folder) => path.resolve(folder)),
    secretsOf: editor && (({ file }) => editor.secretsOf(file)),
    onWarning: channel.onWarning,
  });
  const env = variablesFrom(options, output);
  const tools = new WorkspaceTools(workspace, {
    env,
    ...limitsFrom(options),
    onLog: (entry) => output.log(entry),
  });
  try {
    await serve(tools, channel);
  } finally {
    tools.dispose();
    editor?.dispose();
    await workspace.close();
  }
}

async function serveSession(invocation: McpInvocation, sessionId: string, channel: Channel): Promise<void> {
  const { options, output } = invocation;
  const workspace = await invocation.workspace();
  const { openAgentSession } = await import('../../../sessions/agent');
  const allow = { net: options.allowNet ?? [] };
  const session = await openAgentSession(
    await workspace.newSessionManager({ allow, unconfined: options.unconfined }),
    sessionId,
  );
  const calls = { ...limitsFrom(options), onLog: (entry: LogEntry) => output.log(entry) };
  const tools = new SessionTools(session, workspace, calls);
  try {
    await serve(tools, channel);
  } finally {
    tools.dispose();
    await session.close();
  }
}

export async function execute(invocation: McpInvocation): Promise<ExitCode> {
  const { options, output, signal } = invocation;
  if (options.session === undefined && (options.allowNet || options.unconfined)) {
    const hint = "A workspace's tools have their stored grants. Add to those with `toolcrib grant`.";
    throw new UsageError('--allow-net and --unconfined go with --session.', hint);
  }
  const { root } = await invocation.workspace();
  if (process.stdin.isTTY) output.note('This is an MCP server, for an agent to start. Ctrl-C ends it.');
  const channel = {
    input: process.stdin,
    output: process.stdout,
    signal,
    onWarning: (text: string) => output.warn(text),
  };
  if (options.session === undefined) await serveWorkspace(invocation, root, channel);
  else await serveSession(invocation, options.session, channel);
  return EXIT.ok;
}
