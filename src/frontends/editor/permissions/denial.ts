import path from 'node:path';
import * as vscode from 'vscode';
import { isFolder } from '../../../base/real-path';
import type { Grants } from '../../../model/grants';
import type { Outcome } from '../../../model/outcome';
import { isInside, outermost } from '../../../base/paths';
import { grantable, grantsFor } from '../../../access/grant-advice';
import type { Workspace } from '../../../workspace';
import { pick } from '../services/pick';
import { plain } from '../services/text';
import type { ScriptRef } from '../services/workspaces';
import { confirmIfUnconfined, type Consent } from './consent';
import { grantLines, grantsText, READABLE_LENGTH } from './wording';

/** The narrowest grants that would help: none opens Toolcrib's own folder, and a dry run only reads. */
export function allowable(workspace: Workspace, { denied = [] }: Outcome, dryRun = false): Partial<Grants> {
  const wanted = grantable(denied, workspace.store.home);
  return grantsFor(wanted.filter(({ permission }) => !dryRun || permission === 'read'));
}

/** Consent to `grants` for one call, or with `choose`, to what the user picks. Undefined if they cancelled. */
export async function consentTo(
  ref: ScriptRef,
  grants: Partial<Grants>,
  { choose }: { choose: boolean },
): Promise<Consent | undefined> {
  const consent = choose ? await pickConsent(ref, grants) : { grants, always: false };
  return consent && (await confirmIfUnconfined(ref, consent.grants)) ? consent : undefined;
}

/** Offers to allow what the sandbox refused, in a notification. Settles when the user answers. */
export async function offerDenied(ref: ScriptRef, outcome: Outcome): Promise<Consent | undefined> {
  const grants = allowable(ref.workspace, outcome);
  const lines = grantLines(ref.workspace, grants);
  if (lines.length === 0) return undefined;
  const text = grantsText(ref.workspace, grants);
  const isReadable = text.length <= READABLE_LENGTH;
  const wanted = isReadable ? text : vscode.l10n.t('do {0} things that the result lists', lines.length);
  const message = outcome.ok
    ? vscode.l10n.t('{0} finished, but without permission to {1}.', ref.script.name, wanted)
    : vscode.l10n.t('{0} needs permission to {1}.', ref.script.name, wanted);
  const [once, more] = [vscode.l10n.t('Allow and Run Again'), vscode.l10n.t('More Choices…')];
  const chosen = await vscode.window.showWarningMessage(plain(message), once, more);
  return chosen ? consentTo(ref, grants, { choose: chosen === more || !isReadable }) : undefined;
}

function widened(grants: Partial<Grants>, widen: (file: string) => string): Partial<Grants> {
  return {
    ...grants,
    read: outermost((grants.read ?? []).map(widen)),
    write: outermost((grants.write ?? []).map(widen)),
    net: [...new Set(grants.net?.map((host) => host.replace(/:\d+$/, '')))],
  };
}

function folderOf(file: string): string {
  return isFolder(file) ? file : path.dirname(file);
}

/** The file, its folder or the workspace; the port or the whole host; once or always. */
async function pickConsent(
  { workspace, script }: ScriptRef,
  narrowest: Partial<Grants>,
): Promise<Consent | undefined> {
  const { root } = workspace;
  const scopes = [
    narrowest,
    widened(narrowest, folderOf),
    widened(narrowest, (file) => (isInside(file, root) ? root : file)),
  ];
  const distinct = [...new Map(scopes.map((grants) => [grantsText(workspace, grants), grants]))];
  const items = [false, true].flatMap((always) =>
    distinct.map(([text, grants]) => ({
      label: plain(always ? vscode.l10n.t('Always: {0}', text) : vscode.l10n.t('Once: {0}', text)),
      iconPath: new vscode.ThemeIcon(always ? 'unlock' : 'play'),
      consent: { grants, always },
    })),
  );
  const placeHolder = vscode.l10n.t('Choose what to allow {0}, and run it again', script.name);
  return (await pick(items, placeHolder))?.consent;
}
