import * as vscode from 'vscode';
import { scriptId } from '../../../model/script';
import { kindOf } from '../../../kinds';
import { isSecretVariable } from '../../../model/variables';
import { chooseScript, fullyDescribed, type ScriptArgument } from '../services/choose-script';
import { askText, pickIfSeveral } from '../services/pick';
import type { Services } from '../services/services';
import { abridged, plain } from '../services/text';
import type { ScriptRef } from '../services/workspaces';
import { askForValue, stateText, type Variable } from './prompts';

const CONFIRMATION_MS = 8000;

export async function setVariable(services: Services, argument: ScriptArgument): Promise<void> {
  const chosen = await chooseScript(services.workspaces, argument, {
    placeHolder: vscode.l10n.t('Choose the script whose variable to set'),
    filter: (script) => kindOf(script).grantable,
    none: vscode.l10n.t('No script here takes variables.'),
  });
  if (!chosen) return;
  const ref = await fullyDescribed(services, chosen);
  const variable = await pickVariable(ref);
  if (!variable || !(await askForValue(services, ref, variable))) return;
  const done = vscode.l10n.t('Updated {0} for {1}', variable.name, ref.script.name);
  vscode.window.setStatusBarMessage(`$(check) ${plain(done)}`, CONFIRMATION_MS);
}

async function pickVariable({ workspace, script }: ScriptRef): Promise<Variable | undefined> {
  const variables: Variable[] = await workspace.variablesOf(scriptId(script));
  const items = variables.map((variable) => ({
    label: plain(variable.name),
    iconPath: new vscode.ThemeIcon(variable.secret ? 'key' : 'symbol-variable'),
    description: plain(abridged(stateText(variable), 80)),
    detail: plain(abridged(variable.description ?? '', 200)),
    variable,
  }));
  const another = {
    label: vscode.l10n.t('Another variable…'),
    iconPath: new vscode.ThemeIcon('add'),
    variable: undefined,
  };
  const placeHolder = vscode.l10n.t('Choose a variable of {0}', script.name);
  const picked = await pickIfSeveral([...items, another], placeHolder);
  if (picked !== another) return picked?.variable;

  const name = await askText({
    prompt: vscode.l10n.t('The name of the variable'),
    validateInput: (text) =>
      /^[A-Za-z_]\w*$/.test(text)
        ? undefined
        : vscode.l10n.t('Use letters, digits and _, with no digit first.'),
  });
  if (!name) return undefined;
  const known = variables.find((variable) => variable.name === name);
  return known ?? { name, required: false, secret: isSecretVariable(name, script) };
}
