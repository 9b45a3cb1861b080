import * as vscode from 'vscode';
import { scriptId } from '../../../model/script';
import type { Denial } from '../../../model/outcome';
import { grantable, grantsFor } from '../../../access/grant-advice';
import { missingGrants } from '../../../access/grant-rules';
import { confirmIfUnconfined } from '../permissions/consent';
import { grantsText, READABLE_LENGTH } from '../permissions/wording';
import { notify } from '../services/notify';
import { abridged } from '../services/text';
import type { ScriptRef } from '../services/workspaces';

/** Says what an agent's call was refused, and stores the grants if the user allows them. */
export async function offerToAllow(ref: ScriptRef, denied: Denial[]): Promise<void> {
  const { workspace, script } = ref;
  const needed = grantsFor(grantable(denied, workspace.store.home));
  const grants = missingGrants(needed, await workspace.grantsOf(scriptId(script)), workspace.root);
  if (!grants) return;
  const wanted = grantsText(workspace, grants);
  const allow = {
    title: vscode.l10n.t('Allow'),
    run: async () => (await confirmIfUnconfined(ref, grants)) && workspace.grant(scriptId(script), grants),
  };
  const manage = {
    title: vscode.l10n.t('Manage Permissions'),
    run: () => vscode.commands.executeCommand('toolcrib.managePermissions', ref),
  };
  const message = vscode.l10n.t(
    'An agent called {0}, which had no permission to {1}. What you allow holds from its next call on.',
    abridged(script.name, 60),
    abridged(wanted, READABLE_LENGTH),
  );
  await notify('warning', message, ...(wanted.length <= READABLE_LENGTH ? [allow] : []), manage);
}
