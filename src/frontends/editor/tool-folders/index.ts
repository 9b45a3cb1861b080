import fs from 'node:fs';
import * as vscode from 'vscode';
import { isInsideAny } from '../../../base/paths';
import { notify } from '../services/notify';
import type { Services } from '../services/services';
import { TOOL_FOLDERS_SETTING, expandFolder, toolFolders, toolFoldersAsWritten } from '../services/settings';

const PROMPTX_FOLDER = '~/.promptx/resource/tool';
const DECLINED_KEY = 'toolFolders.declinedPromptx';

/** Scripts from outside the workspace. */
export function activate(services: Services): void {
  services.command('toolcrib.addToolFolder', async () => {
    const [folder] =
      (await vscode.window.showOpenDialog({
        title: vscode.l10n.t('Add a folder of tools to every workspace'),
        canSelectFiles: false,
        canSelectFolders: true,
      })) ?? [];
    if (folder) await addToolFolder(folder.fsPath);
  });
  offerPromptxFolder(services).catch((thrown) => services.errors.show(thrown));
}

async function addToolFolder(folder: string): Promise<void> {
  const folders = [...new Set([...toolFoldersAsWritten(), folder])];
  await vscode.workspace
    .getConfiguration()
    .update(TOOL_FOLDERS_SETTING, folders, vscode.ConfigurationTarget.Global);
}

async function offerPromptxFolder({ context, workspaces }: Services): Promise<void> {
  const folder = expandFolder(PROMPTX_FOLDER);
  const searched = [...toolFolders(), ...workspaces.all().map(({ root }) => root)];
  if (context.globalState.get(DECLINED_KEY) || !fs.existsSync(folder) || isInsideAny(folder, searched))
    return;
  await notify(
    'info',
    vscode.l10n.t('You have PromptX tools in {0}. List them in Toolcrib too?', PROMPTX_FOLDER),
    { title: vscode.l10n.t('Add Folder'), run: () => addToolFolder(PROMPTX_FOLDER) },
    { title: vscode.l10n.t("Don't Ask Again"), run: () => context.globalState.update(DECLINED_KEY, true) },
  );
}
