import * as vscode from 'vscode';
import { scriptId } from '../../../model/script';
import { manualOf } from '../../../catalog/manual';
import { chooseScript, type ScriptArgument } from '../services/choose-script';
import { notify } from '../services/notify';
import { logWriter, withProgress } from '../services/progress';
import type { Services } from '../services/services';
import { ToolsTree } from './tree';

/** The Tools view, and the commands for a script's manual and packages. */
export function activate(services: Services): ToolsTree {
  const { workspaces, activity } = services;
  const tree = new ToolsTree(services);
  services.own(
    vscode.window.createTreeView('toolcrib.tools', { treeDataProvider: tree, showCollapseAll: true }),
  );
  services.own(workspaces.onDidChangeScripts(() => tree.refresh()));
  services.own(workspaces.onDidDescribe(() => tree.refresh()));
  services.own(activity.onDidChange(() => tree.refresh()));

  // A manual is no script, so the catalog says nothing when one comes or goes.
  const manuals = services.own(
    vscode.workspace.createFileSystemWatcher('**/*.manual.md', false, true, false),
  );
  manuals.onDidCreate(() => tree.refresh());
  manuals.onDidDelete(() => tree.refresh());

  services.command('toolcrib.refreshTools', async () => {
    await Promise.all(workspaces.all().map(({ catalog }) => catalog.list()));
    tree.refresh();
  });
  services.command('toolcrib.openManual', (argument: ScriptArgument) => openManual(services, argument));
  services.command('toolcrib.reinstallPackages', (argument: ScriptArgument) =>
    reinstallPackages(services, argument).finally(() => tree.refresh()),
  );
  return tree;
}

async function openManual({ workspaces }: Services, argument: ScriptArgument): Promise<void> {
  const none = vscode.l10n.t('There is no manual. Put one beside the tool, named <name>.manual.md.');
  const ref = await chooseScript(workspaces, argument, {
    placeHolder: vscode.l10n.t('Choose a manual to open'),
    filter: (script) => manualOf(script) !== undefined,
    none,
  });
  if (!ref) return;
  const manual = manualOf(ref.script);
  if (manual) await vscode.commands.executeCommand('markdown.showPreview', vscode.Uri.file(manual));
  else void notify('info', none);
}

async function reinstallPackages(
  { workspaces, trust, log }: Services,
  argument: ScriptArgument,
): Promise<void> {
  if (!trust.check()) return;
  const ref = await chooseScript(workspaces, argument, {
    placeHolder: vscode.l10n.t('Choose the script whose packages to reinstall'),
    filter: ({ dependencies, computed }) =>
      Object.keys(dependencies).length > 0 || computed.includes('dependencies'),
    none: vscode.l10n.t('No script here declares a package.'),
  });
  if (!ref) return;
  const { name } = ref.script;
  await withProgress(vscode.l10n.t('Reinstalling the packages of {0}', name), (observer) =>
    ref.workspace.reinstall(scriptId(ref.script), { ...observer, onLog: logWriter(log, name) }),
  );
  void notify('info', vscode.l10n.t('Reinstalled the packages of {0}.', name));
}
