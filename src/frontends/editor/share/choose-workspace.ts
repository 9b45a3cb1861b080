import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import type { Workspace } from '../../../workspace';
import { realPathOf } from '../services/documents';
import type { Services } from '../services/services';

/** The workspace of the file that a command was given, else the only one, else the one that the user picks. */
export async function chooseWorkspace(
  { workspaces }: Services,
  given: unknown,
): Promise<Workspace | undefined> {
  if (given instanceof vscode.Uri) return workspaces.forFile(realPathOf(given));
  const [first, second] = vscode.workspace.workspaceFolders ?? [];
  if (!first) {
    throw new ToolcribError('NOT_FOUND', vscode.l10n.t('No folder is open.'), {
      hint: vscode.l10n.t('Open the folder that holds your scripts.'),
    });
  }
  const folder = second ? await vscode.window.showWorkspaceFolderPick({ ignoreFocusOut: true }) : first;
  return folder && workspaces.all().find(({ root }) => root === realPathOf(folder.uri));
}
