import * as vscode from 'vscode';
import { Lazy } from '../../../base/lazy';
import type { Services } from '../services/services';
import type { CallRow } from './rows';

const ACTIONS = {
  'toolcrib.openCall': 'open',
  'toolcrib.repeatCall': 'repeat',
  'toolcrib.debugCall': 'debug',
  'toolcrib.saveCallAsCase': 'saveAsCase',
  'toolcrib.showCallAsJson': 'showAsJson',
} as const;

/** The Calls view. Nothing is loaded, read or watched until it is first shown. */
export function activate(services: Services): { provider: vscode.TreeDataProvider<CallRow> } {
  const changed = services.own(new vscode.EventEmitter<void>());
  const tree = new Lazy(async () => new (await import('./tree')).CallsTree(services, view, changed));
  const provider: vscode.TreeDataProvider<CallRow> = {
    onDidChangeTreeData: changed.event,
    getChildren: async (row) => (row ? [] : (await tree.get()).rows()),
    getTreeItem: async (row) => (await tree.get()).itemOf(row),
  };
  const view: vscode.TreeView<CallRow> = services.own(
    vscode.window.createTreeView('toolcrib.calls', { treeDataProvider: provider }),
  );

  for (const [id, action] of Object.entries(ACTIONS)) {
    services.command(id as keyof typeof ACTIONS, async (row?: CallRow) => {
      const chosen = row ?? (await (await tree.get()).choose());
      return chosen && (await import('./actions'))[action](services, chosen);
    });
  }
  services.command('toolcrib.showFailedCalls', async () => (await tree.get()).filter(true));
  services.command('toolcrib.showAllCalls', async () => (await tree.get()).filter(false));
  services.command('toolcrib.clearCalls', async () => (await tree.get()).clear());
  return { provider };
}
