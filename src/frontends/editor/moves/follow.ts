import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { applyMove } from '../../../access/move';
import { planMove, realLocationOf, scriptFilesAt } from '../../../access/move-plan';
import { forgetState, hasState } from '../../../access/script-state';
import { uriOf } from '../services/documents';
import { notify } from '../services/notify';
import type { Services } from '../services/services';
import { abridged } from '../services/text';

type Renamed = vscode.FileRenameEvent['files'][number];

/** Through the editor, so that an open tab and its unsaved text follow. */
async function rename(from: string, to: string): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  edit.renameFile(uriOf(from), uriOf(to));
  if (!(await vscode.workspace.applyEdit(edit)))
    throw new Error(vscode.l10n.t('The editor could not rename {0}.', from));
}

async function withState({ secrets, store }: Services, files: string[]): Promise<string[]> {
  // Secrets from an earlier Toolcrib count as state once they have been read.
  for (const file of files) await secrets.of(file);
  return files.filter((file) => hasState(store, file));
}

async function forget({ secrets, store }: Services, files: string[]): Promise<void> {
  for (const file of files) await forgetState(store, file);
  await secrets.deleteForgotten();
}

/** @param refused new path to old path, for each rename that the state did not follow */
export async function followRename(
  services: Services,
  renamed: Renamed,
  refused: Map<string, string>,
): Promise<void> {
  const { oldUri, newUri } = renamed;
  if (oldUri.scheme !== 'file' || newUri.scheme !== 'file') return;
  const [from, to] = [realLocationOf(oldUri.fsPath), realLocationOf(newUri.fsPath)];
  // Renaming it back brings the script to its state again.
  if (refused.get(from) === to) return void refused.delete(from);
  const plan = planMove(
    services.store,
    { from, to },
    to,
    services.workspaces.forFile(from).catalog.inquiries,
  );
  if (plan.scripts.length === 0) return;
  const occupied = await withState(
    services,
    plan.scripts.map((script) => script.to),
  );
  try {
    await applyMove(services.workspaces.forFile(to), plan, { rename });
    refused.delete(to);
    services.stateRemoved.fire(plan.scripts.map((script) => script.from));
  } catch (thrown) {
    refused.set(to, from);
    const retry = {
      title: occupied.length > 0 ? vscode.l10n.t('Replace That State') : vscode.l10n.t('Try Again'),
      run: () => forget(services, occupied).then(() => followRename(services, renamed, refused)),
    };
    const subject = vscode.l10n.t('The state of {0} stayed at its old path', path.basename(from));
    void services.errors.show(thrown, { subject, actions: [retry] });
  }
}

export function scriptsWithState(services: Services, uris: readonly vscode.Uri[]): Promise<string[]> {
  const paths = uris.filter(({ scheme }) => scheme === 'file').map(({ fsPath }) => realLocationOf(fsPath));
  return withState(
    services,
    paths.flatMap((file) => scriptFilesAt(services.store, file)),
  );
}

export async function offerToForget(services: Services, files: string[]): Promise<void> {
  const names = abridged(files.map((file) => path.basename(file)).join(', '), 200);
  async function run(): Promise<void> {
    // The deletion may have been undone while the question was open.
    const gone = files.filter((file) => !fs.existsSync(file));
    await forget(services, gone);
    services.stateRemoved.fire(gone);
  }
  await notify(
    'warning',
    vscode.l10n.t(
      'Forget the grants, secrets and stored data of {0}? Otherwise a file at the same path gets them.',
      names,
    ),
    { title: vscode.l10n.t('Forget'), run },
    { title: vscode.l10n.t('Keep'), run: () => {} },
  );
}
