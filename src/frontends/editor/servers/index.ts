import * as vscode from 'vscode';
import type { Services } from '../services/services';
import { addServer, offerEditorServers } from './add';
import { registerLenses } from './code-lens';

/** Offers to add MCP servers to toolcrib.json. */
export function activate(services: Services): void {
  services.command('toolcrib.addServer', (source?: unknown) =>
    addServer(services, source instanceof vscode.Uri ? source : undefined),
  );
  services.own(registerLenses(services));

  const offered = new Set<string>();
  const offer = () => {
    for (const workspace of services.workspaces.all())
      offerEditorServers(services, workspace, offered).catch((thrown) => services.errors.show(thrown));
  };
  const watcher = services.own(
    vscode.workspace.createFileSystemWatcher('**/.vscode/mcp.json', false, true, true),
  );
  services.on(watcher.onDidCreate, offer);
  services.on(services.workspaces.onDidChange, offer);
  offer();
}
