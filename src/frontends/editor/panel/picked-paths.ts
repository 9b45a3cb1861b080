import path from 'node:path';
import * as vscode from 'vscode';
import { NO_GRANTS, uniteGrants, type Grants } from '../../../model/grants';
import { grantsFor } from '../../../access/grant-advice';
import { pick } from '../services/pick';

function textsIn(value: unknown): unknown[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [value];
}

/** A path that is picked in a dialog is granted to each call that has it as a parameter. A typed one is not. */
export class PickedPaths {
  private readonly grants = new Map<unknown, Partial<Grants>>();

  /** Undefined if the user cancelled. */
  async pick(root: string): Promise<string | undefined> {
    const defaultUri = vscode.Uri.file(root + path.sep);
    const open = (folder: boolean) => async () =>
      (
        await vscode.window.showOpenDialog({ defaultUri, canSelectFiles: !folder, canSelectFolders: folder })
      )?.[0];
    const choices = [
      { label: `$(file) ${vscode.l10n.t('A file to read…')}`, permission: 'read', ask: open(false) },
      { label: `$(folder) ${vscode.l10n.t('A folder to read…')}`, permission: 'read', ask: open(true) },
      {
        label: `$(save) ${vscode.l10n.t('A file to write…')}`,
        description: vscode.l10n.t('with its folder, if the file is new'),
        permission: 'write',
        ask: () => vscode.window.showSaveDialog({ defaultUri }),
      },
      { label: `$(edit) ${vscode.l10n.t('A folder to write in…')}`, permission: 'write', ask: open(true) },
    ] as const;
    const placeHolder = vscode.l10n.t('What you pick is allowed for the calls that name it');
    const chosen = await pick(choices, placeHolder);
    const target = (await chosen?.ask())?.fsPath;
    if (chosen && target) this.grants.set(target, grantsFor([{ permission: chosen.permission, target }]));
    return target;
  }

  grantsFor(params: unknown): Grants {
    if (this.grants.size === 0) return NO_GRANTS;
    return textsIn(params)
      .flatMap((text) => this.grants.get(text) ?? [])
      .reduce<Grants>(uniteGrants, NO_GRANTS);
  }
}
