import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import { notify } from './notify';

/** In Restricted Mode nothing runs and nothing is installed. Ask here before either. */
export class TrustGuard {
  /** For callers that are programs. */
  assert(): void {
    if (vscode.workspace.isTrusted) return;
    throw new ToolcribError('PERMISSION_DENIED', restrictedText(), {
      hint: vscode.l10n.t('Trust it with "Workspaces: Manage Workspace Trust".'),
    });
  }

  /** For people: where the workspace is not trusted, says so and offers the way there. */
  check(): boolean {
    if (vscode.workspace.isTrusted) return true;
    void notify('warning', restrictedText(), {
      title: vscode.l10n.t('Manage Workspace Trust'),
      run: () => vscode.commands.executeCommand('workbench.trust.manage'),
    });
    return false;
  }
}

function restrictedText(): string {
  return vscode.l10n.t('Toolcrib runs and installs nothing in a workspace that you have not trusted.');
}
