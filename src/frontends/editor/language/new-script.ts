import * as vscode from 'vscode';
import { TEMPLATES } from '../../../formats';
import { forgetState } from '../../../access/script-state';
import { realPathToBe } from '../../../base/real-path';
import { chooseWorkspace } from '../services/choose-workspace';
import { uriOf } from '../services/documents';
import { localized } from '../services/localized';
import { askText, pick } from '../services/pick';
import type { Services } from '../services/services';
import { plain } from '../services/text';
import { completeStep } from '../walkthrough/steps';

/** Asks for what it was not given, writes the script and opens it. Gives the files. */
export async function newScript(
  { workspaces }: Services,
  givenKind: unknown,
  givenName: unknown,
): Promise<string[] | undefined> {
  const workspace = await chooseWorkspace(workspaces);
  if (!workspace) return undefined;
  const { root, catalog } = workspace;
  const choices = TEMPLATES.map((template) => ({
    template,
    label: localized(template.label),
    detail: localized(template.detail),
  }));
  const choice =
    choices.find(({ template }) => template.id === givenKind) ??
    (await pick(choices, vscode.l10n.t('What kind of script?')));
  if (!choice) return undefined;
  const { createScript, newNameProblem, scriptNameOf } = await import('../../../language/templates');
  await workspaces.listed();
  const name =
    typeof givenName === 'string'
      ? givenName
      : await askText({
          title: choice.label,
          prompt: vscode.l10n.t('Name of the new script'),
          placeHolder: scriptNameOf(choice.template, 'word-count'),
          validateInput: (text) =>
            plain(newNameProblem(root, choice.template, text.trim(), catalog.current()) ?? ''),
        });
  if (name === undefined) return undefined;
  const files = await createScript(root, choice.template, name.trim(), catalog.current());
  await forgetState(workspace.store, realPathToBe(files[0]!));
  completeStep('hasCreated');
  await catalog.refresh(files[0]!);
  // A tab without an input is one of the editor's own pages, such as the walkthrough, which should stay in sight.
  const { activeTab } = vscode.window.tabGroups.activeTabGroup;
  const viewColumn = activeTab && !activeTab.input ? vscode.ViewColumn.Beside : undefined;
  await vscode.window.showTextDocument(uriOf(files[0]!), { preview: false, viewColumn });
  return files;
}
