import path from 'node:path';
import { EditorLink } from '../../mcp/editor-link';
import { serve, type Channel } from '../../mcp/server';
import { WorkspaceTools } from '../../mcp/workspace-tools';
import { Workspace } from '../../workspace';
import { EXIT, type ExitCode, type Invocation } from '../invocation';
import { limitsFrom, variablesFrom, type LimitOptions } from '../options';

type McpInvocation = Invocation<LimitOptions & { env?: string[] }>;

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

export async function execute(invocation: McpInvocation): Promise<ExitCode> {
  const { output, signal } = invocation;
  const { root } = await invocation.workspace();
  if (process.stdin.isTTY) output.note('This is an MCP server, for an agent to start. Ctrl-C ends it.');
  const channel = {
    input: process.stdin,
    output: process.stdout,
    signal,
    onWarning: (text: string) => output.warn(text),
  };
  await serveWorkspace(invocation, root, channel);
  return EXIT.ok;
}
