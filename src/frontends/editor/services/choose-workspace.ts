import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import type { Workspace } from '../../../workspace';
import { realPathOf } from './documents';
import { pickIfSeveral } from './pick';
import { plain } from './text';
import type { Workspaces } from './workspaces';

/** The workspace of the file that a command was given, else the only one, else the one that the user picks. */
export async function chooseWorkspace(
  workspaces: Workspaces,
  given?: unknown,
): Promise<Workspace | undefined> {
  if (given instanceof vscode.Uri) return workspaces.forFile(realPathOf(given));
  // The workspace of an empty window is a tool folder, which is no project to write into.
  const open = vscode.workspace.workspaceFolders?.length ? workspaces.all() : [];
  if (open.length === 0) {
    throw new ToolcribError('NOT_FOUND', vscode.l10n.t('No folder is open.'), {
      hint: vscode.l10n.t('Open the folder for your scripts first.'),
    });
  }
  const items = open.map((workspace) => ({
    label: plain(workspaces.nameOf(workspace)),
    description: plain(workspace.root),
    workspace,
  }));
  return (await pickIfSeveral(items, vscode.l10n.t('In which folder?')))?.workspace;
}
