import * as vscode from 'vscode';
import type { Unapproved } from '../../../access/approval';
import type { Workspace } from '../../../workspace';
import { grantLines } from '../permissions/wording';
import { confirm } from '../services/notify';

/** The editor's own confirmation of a tool call would not do: it can be switched off. */
export async function askForApproval(workspace: Workspace, pending: Unapproved[]): Promise<boolean> {
  const lines = pending.map(({ script, grants, variables }) => {
    const holds = [
      ...grantLines(workspace, grants).map(({ text }) => text),
      ...variables.map((name) => vscode.l10n.t('read the variable {0}', name)),
    ];
    return vscode.l10n.t('{0} is new or has changed, and may: {1}', script.name, holds.join('; '));
  });
  const question = vscode.l10n.t('An agent wants to run code that you have not approved');
  return confirm(question, vscode.l10n.t('Run'), lines.join('\n\n'));
}
