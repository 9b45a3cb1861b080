import * as vscode from 'vscode';
import { describeAll, grantRequests, permissionRequests, type Skipped } from '../../../access/setup';
import { confirm, notify } from '../services/notify';
import { withProgress } from '../services/progress';
import type { Services } from '../services/services';
import { abridged } from '../services/text';
import { grantsText, warningFor } from './wording';

/** One prompt for all that the scripts of every folder declare and lack. */
export async function grantAllDeclared({ trust, workspaces }: Services): Promise<void> {
  if (!trust.check()) return;
  const skipped: Skipped[] = [];
  const folders = [];
  const lines: string[] = [];
  let warning: string | undefined;
  for (const workspace of workspaces.all()) {
    const described = await withProgress(vscode.l10n.t('Reading the scripts'), (observer) =>
      describeAll(workspace, 'permissions', observer),
    );
    skipped.push(...described.skipped);
    const requests = permissionRequests(workspace, described.scripts);
    folders.push({ workspace, requests });
    const folder = workspaces.all().length > 1 ? `${workspaces.nameOf(workspace)} · ` : '';
    for (const { script, grants } of requests) {
      lines.push(`• ${folder}${abridged(script.name, 60)}: ${grantsText(workspace, grants)}`);
      warning ??= await warningFor(workspace, grants);
    }
  }
  if (lines.length > 0) {
    const detail = [lines.join('\n'), warning].filter(Boolean).join('\n\n');
    const question = vscode.l10n.t('These scripts ask for permission to:');
    if (!(await confirm(question, vscode.l10n.t('Always Allow'), detail))) return;
    for (const { workspace, requests } of folders)
      skipped.push(...(await grantRequests(workspace, requests)));
  }
  const faults = skipped.map(({ script, error }) => `${script.name}: ${error.message}`).join(' ');
  if (faults) void notify('warning', vscode.l10n.t('Some scripts were left out. {0}', abridged(faults, 400)));
  else void notify('info', vscode.l10n.t('Every script has the permissions that it asks for.'));
}
