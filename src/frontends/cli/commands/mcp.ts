import path from 'node:path';
import { EditorLink } from '../../mcp/editor-link';
import { serve } from '../../mcp/server';
import { SessionTools } from '../../mcp/session-tools';
import { WorkspaceTools } from '../../mcp/workspace-tools';
import { Workspace } from '../../../workspace';
import { UsageError, type Invocation } from '../invocation';
import { limitsFrom, variablesFrom, type LimitOptions } from '../options';

type McpInvocation = Invocation<
  LimitOptions & { env?: string[]; session?: string; allowNet?: string[]; unconfined?: boolean }
>;

const channelOf = ({ output, signal }: McpInvocation) => ({
  input: process.stdin,
  output: process.stdout,
  signal,
  onWarning: output.warn,
});

async function serveWorkspace(invocation: McpInvocation, root: string): Promise<void> {
  const { options, output } = invocation;
  const editor = EditorLink.fromEnvironment();
  const workspace = new Workspace({
    root,
    toolFolders: options.tools?.map((folder) => path.resolve(folder)),
    secretsOf: editor && (({ file }) => editor.secretsOf(file)),
    onWarning: output.warn,
    logsCalls: () => options.callLog !== false,
  });
  const env = variablesFrom(options, output);
  const tools = new WorkspaceTools(workspace, { env, ...limitsFrom(options), onLog: output.log });
  try {
    await serve(tools, channelOf(invocation));
  } finally {
    tools.dispose();
    editor?.dispose();
    await workspace.close();
  }
}

async function serveSession(invocation: McpInvocation, sessionId: string): Promise<void> {
  const { options, output } = invocation;
  const workspace = await invocation.workspace();
  const { openAgentSession } = await import('../../../sessions/agent');
  const settings = { allow: { net: options.allowNet ?? [] }, unconfined: options.unconfined };
  const session = await openAgentSession(await workspace.newSessionManager(settings), sessionId);
  const tools = new SessionTools(session, workspace, { ...limitsFrom(options), onLog: output.log });
  try {
    await serve(tools, channelOf(invocation));
  } finally {
    tools.dispose();
    await session.close();
  }
}

export async function execute(invocation: McpInvocation): Promise<void> {
  const { options, output } = invocation;
  if (options.session === undefined && (options.allowNet || options.unconfined)) {
    const hint = "A workspace's tools have their stored grants. Add to those with `toolcrib grant`.";
    throw new UsageError('--allow-net and --unconfined go with --session.', hint);
  }
  const { root } = await invocation.workspace();
  if (process.stdin.isTTY) output.note('This is an MCP server, for an agent to start. Ctrl-C ends it.');
  if (options.session === undefined) await serveWorkspace(invocation, root);
  else await serveSession(invocation, options.session);
}
