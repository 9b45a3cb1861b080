import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import type { Workspace } from '../../../workspace';
import { realPathOf } from '../services/documents';
import { notify } from '../services/notify';
import type { Services } from '../services/services';

async function chooseWorkspace({ workspaces }: Services): Promise<Workspace | undefined> {
  const [first, second] = vscode.workspace.workspaceFolders ?? [];
  if (!first) {
    throw new ToolcribError(
      'NOT_FOUND',
      vscode.l10n.t('There is no folder to write the declarations into.'),
      {
        hint: vscode.l10n.t('Open the folder that holds your scripts.'),
      },
    );
  }
  const shown = vscode.window.activeTextEditor?.document.uri;
  const current = second ? shown && vscode.workspace.getWorkspaceFolder(shown) : first;
  const folder = current ?? (await vscode.window.showWorkspaceFolderPick());
  return folder && workspaces.forFile(realPathOf(folder.uri));
}

/** @returns the file, unless the user chose no folder */
export async function writeDeclarationFile(services: Services): Promise<string | undefined> {
  const workspace = await chooseWorkspace(services);
  if (!workspace) return undefined;
  const { DECLARATION_FILE, writeDeclarations } = await import('../../../language/assist/declarations');
  const file = await writeDeclarations(workspace.root, await workspace.catalog.list());
  void notify(
    'info',
    vscode.l10n.t('Wrote {0}. Write it again after you change a schema.', DECLARATION_FILE),
    {
      title: vscode.l10n.t('Open Declarations'),
      run: () => vscode.window.showTextDocument(vscode.Uri.file(file)),
    },
  );
  return file;
}
