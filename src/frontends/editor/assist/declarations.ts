import * as vscode from 'vscode';
import { chooseWorkspace } from '../services/choose-workspace';
import { notify } from '../services/notify';
import type { Services } from '../services/services';

/** @returns the file, unless the user chose no folder */
export async function writeDeclarationFile({ workspaces }: Services): Promise<string | undefined> {
  const shown = vscode.window.activeTextEditor?.document.uri;
  const folder = shown && vscode.workspace.getWorkspaceFolder(shown);
  const workspace = await chooseWorkspace(workspaces, folder?.uri);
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
