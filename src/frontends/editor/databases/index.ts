import * as vscode from 'vscode';
import type { ScriptArgument } from '../services/choose-script';
import type { Services } from '../services/services';
import { DatabasesTree } from './tree';
import { VIEWER_TYPE, Viewers } from './viewers';

interface TableTarget {
  file: string;
  table?: string;
}

/** The Databases view, the editor of database files, Import Data, and Run Tool for an action. */
export function activate(services: Services): { tree: DatabasesTree; viewers: Viewers } {
  const tree = new DatabasesTree(services);
  const view = services.own(
    vscode.window.createTreeView('toolcrib.databases', { treeDataProvider: tree, showCollapseAll: true }),
  );
  const viewers = new Viewers(services, (file) => {
    tree
      .include(file)
      .then((row) => view.reveal(row, { expand: true }))
      .catch((thrown) => services.errors.record(thrown));
  });
  services.own(
    vscode.window.registerCustomEditorProvider(VIEWER_TYPE, viewers, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
  );

  services.command('toolcrib.refreshDatabases', () => tree.refresh());
  services.command('toolcrib.showTable', async ({ file, table }: TableTarget) => {
    await viewers.show(file, table);
  });
  services.command('toolcrib.queryDatabase', async ({ file, table }: TableTarget) =>
    (await import('../notebook/new-notebook')).openQueryNotebook(services, file, table),
  );
  services.command('toolcrib.runAction', async (argument: ScriptArgument) =>
    (await import('./run-action')).runAction(services, viewers, argument),
  );
  services.command('toolcrib.importData', async (argument?: vscode.Uri | Partial<TableTarget>) => {
    const given = argument instanceof vscode.Uri ? { source: argument } : { database: argument?.file };
    await (await import('./import-data')).importData(services, viewers, given);
  });
  return { tree, viewers };
}
