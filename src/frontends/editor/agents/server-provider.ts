import * as vscode from 'vscode';
import { EDITOR_VARIABLE } from '../../../protocol/agents';
import { hashOf } from '../../../base/hash';
import { shippedFile } from '../../../shipped';
import type { Services } from '../services/services';
import { CALL_LOG_SETTING, logsCalls, poolMiB } from '../services/settings';
import { mcpArguments } from './configurations';
import type { SecretServer } from './secret-server';
import { servedFolders } from './served-folders';

type Definition = vscode.McpStdioServerDefinition;

const rootOf = ({ args }: Definition) => args[args.indexOf('--workspace') + 1]!;

/** Tells the editor of one `toolcrib mcp` for each folder that has tools. The editor starts it when it needs it. */
export class ServerProvider implements vscode.McpServerDefinitionProvider<Definition> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeMcpServerDefinitions = this.changed.event;
  private provided: Definition[] = [];
  private secrets: SecretServer | undefined;

  constructor(private readonly services: Services) {
    services.on(services.workspaces.onDidChangeScripts, () => this.announceChange());
    services.on(vscode.workspace.onDidGrantWorkspaceTrust, () => this.announceChange());
    services.on(
      vscode.workspace.onDidChangeConfiguration,
      (event) => event.affectsConfiguration(CALL_LOG_SETTING) && this.announceChange(),
    );
  }

  async provideMcpServerDefinitions(): Promise<Definition[]> {
    await this.services.workspaces.listed();
    return (this.provided = this.definitions());
  }

  async resolveMcpServerDefinition(server: Definition): Promise<Definition> {
    this.services.trust.assert();
    const { SecretServer } = await import('./secret-server');
    this.secrets ??= this.services.own(
      new SecretServer(
        (file) => this.services.secrets.of(file),
        () => this.announceChange(),
      ),
    );
    const address = await this.secrets.addressFor(rootOf(server));
    const { label, command, args, version } = server;
    const env = { ...server.env, [EDITOR_VARIABLE]: JSON.stringify(address) };
    // A copy: the token must not stay in the definition, which the editor stores.
    return new vscode.McpStdioServerDefinition(label, command, args, env, version);
  }

  private definitions(): Definition[] {
    const { workspaces } = this.services;
    const folders = vscode.workspace.isTrusted ? servedFolders(workspaces) : [];
    return folders.map(({ workspace, toolFolders, tools }) => {
      const { root, store } = workspace;
      const label = workspaces.all().length > 1 ? `Toolcrib (${workspaces.nameOf(workspace)})` : 'Toolcrib';
      // A new version makes the editor drop the tools that it remembers. A running server says so itself.
      const running = this.secrets?.isServing(root)
        ? this.provided.find((old) => rootOf(old) === root)
        : undefined;
      const version = running?.version ?? hashOf(JSON.stringify(tools)).slice(0, 12);
      const args = [shippedFile('cli.js'), ...mcpArguments(root, toolFolders, logsCalls())];
      const pool = poolMiB();
      const env = {
        ELECTRON_RUN_AS_NODE: '1',
        TOOLCRIB_HOME: store.home,
        ...(pool && { TOOLCRIB_POOL_MIB: String(pool) }),
      };
      return new vscode.McpStdioServerDefinition(label, process.execPath, args, env, version);
    });
  }

  private announceChange(): void {
    if (JSON.stringify(this.definitions()) !== JSON.stringify(this.provided)) this.changed.fire();
  }
}
