import * as vscode from 'vscode';
import { scriptId, stateKeyOf } from '../../../model/script';
import type { VariableState as Variable } from '../../../access/variables';
import { isMasked } from '../../../model/masker';
import { notify } from '../services/notify';
import { askText } from '../services/pick';
import type { Services } from '../services/services';
import { abridged, plain } from '../services/text';
import type { ScriptRef } from '../services/workspaces';

export type { Variable };

export function stateText({ source, value = '', required }: Variable): string {
  if (source === undefined) return required ? vscode.l10n.t('required, not set') : vscode.l10n.t('not set');
  if (source === 'secret') return vscode.l10n.t('in secret storage');
  return source === 'default' ? vscode.l10n.t('{0} (default)', value) : value;
}

/** Asks for each required variable that has no value. False: the user gave up. */
export async function askForMissing(services: Services, ref: ScriptRef): Promise<boolean> {
  for (const variable of await ref.workspace.variablesOf(scriptId(ref.script))) {
    const isMissing = variable.required && variable.source === undefined;
    if (isMissing && !(await askForValue(services, ref, variable))) return false;
  }
  return true;
}

/** Asks for a value and keeps it; an empty one removes it. False: the user gave up. */
export async function askForValue(services: Services, ref: ScriptRef, variable: Variable): Promise<boolean> {
  const { name, secret, source, required, description = '' } = variable;
  const canRemove = source === 'stored' || source === 'secret';
  const value = await askText({
    title: vscode.l10n.t('{0} for {1}', name, ref.script.name),
    prompt: plain(abridged(description, 300)) || undefined,
    placeHolder: canRemove ? vscode.l10n.t('Leave empty to remove the value') : undefined,
    value: secret || isMasked(variable.value) ? '' : variable.value,
    password: secret || isMasked(variable.value),
    validateInput: (text) =>
      text === '' && required && !source ? vscode.l10n.t('It needs a value.') : undefined,
  });
  if (value === undefined) return false;
  // A secret that was shared stays shared, so that no front end goes on with the old value.
  if (value !== '' && secret && source !== 'stored') await keepSecret(services, ref, name, value);
  else await keepShared(services, ref, name, value || undefined);
  return true;
}

async function keepShared(
  { secrets }: Services,
  { workspace, script }: ScriptRef,
  name: string,
  value?: string,
) {
  await workspace.setVariable(scriptId(script), name, value);
  await secrets.set(stateKeyOf(script), name, undefined);
}

async function keepSecret(services: Services, ref: ScriptRef, name: string, value: string): Promise<void> {
  await services.secrets.set(stateKeyOf(ref.script), name, value);
  const share = async () => {
    const current = (await services.secrets.of(stateKeyOf(ref.script)))[name];
    if (current !== undefined) await keepShared(services, ref, name, current);
  };
  notify(
    'info',
    vscode.l10n.t(
      "{0} is in the editor's secret storage. Sharing it with the command line and other agents moves it to a file that only you can read.",
      name,
    ),
    { title: vscode.l10n.t('Share'), run: share },
  ).catch((thrown) => services.errors.show(thrown));
}
