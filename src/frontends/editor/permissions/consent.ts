import * as vscode from 'vscode';
import { scriptId } from '../../../model/script';
import type { Grants } from '../../../model/grants';
import { confirm } from '../services/notify';
import type { Services } from '../services/services';
import { plain } from '../services/text';
import type { ScriptRef } from '../services/workspaces';
import { askForMissing } from '../variables/prompts';
import { grantLines, warningFor } from './wording';

export interface Consent {
  grants: Partial<Grants>;
  always: boolean;
}

/** Stores a lasting consent. Returns what the next call must be allowed on top of the stored grants. */
export async function applyConsent(
  { workspace, script }: ScriptRef,
  { grants, always }: Consent,
): Promise<Partial<Grants>> {
  if (!always) return grants;
  await workspace.grant(scriptId(script), grants);
  return {};
}

/** True at once, unless these grants would let the script out of the sandbox: then the user must confirm. */
export async function confirmIfUnconfined(
  { workspace, script }: ScriptRef,
  grants: Partial<Grants>,
): Promise<boolean> {
  const detail = await warningFor(workspace, grants);
  const question = vscode.l10n.t('Let {0} start programs?', script.name);
  return !detail || confirm(question, vscode.l10n.t('Allow'), detail);
}

/** The one prompt for everything that a script's `permissions` ask for. Undefined: do not run it. */
export async function askForDeclared(
  { workspace, script }: ScriptRef,
  grants: Partial<Grants>,
  { lasting = false } = {},
): Promise<Consent | 'without' | undefined> {
  const list = grantLines(workspace, grants).map(({ text }) => `• ${text}`);
  const warning = await warningFor(workspace, grants);
  const detail = plain([list.join('\n'), warning].filter(Boolean).join('\n\n'));
  const chosen = await vscode.window.showWarningMessage<vscode.MessageItem & { answer: Consent | 'without' }>(
    plain(vscode.l10n.t('{0} asks for permission to:', script.name)),
    { modal: true, detail },
    ...(lasting ? [] : [{ title: vscode.l10n.t('Allow Once'), answer: { grants, always: false } }]),
    { title: vscode.l10n.t('Always Allow'), answer: { grants, always: true } },
    { title: vscode.l10n.t('Run Without'), answer: 'without' },
  );
  return chosen?.answer;
}

/** Asks for the declared permissions and the variables that it lacks. Gives what to allow one call; undefined if the user cancelled. */
export async function askForNeeds(
  services: Services,
  ref: ScriptRef,
  options?: { lasting: boolean },
): Promise<Partial<Grants> | undefined> {
  const wanted = await ref.workspace.ungranted(scriptId(ref.script));
  const consent = wanted ? await askForDeclared(ref, wanted, options) : 'without';
  if (!consent || !(await askForMissing(services, ref))) return undefined;
  return consent === 'without' ? {} : applyConsent(ref, consent);
}
