import * as vscode from 'vscode';
import type { TemplateKind } from '../../../language/templates';
import { forgetState } from '../../../access/script-state';
import { realPathToBe } from '../../../base/real-path';
import { ToolcribError } from '../../../base/errors';
import type { Workspace } from '../../../workspace';
import { uriOf } from '../services/documents';
import { pick } from '../services/pick';
import type { Services } from '../services/services';
import { plain } from '../services/text';
import type { Workspaces } from '../services/workspaces';
import { completeStep } from '../walkthrough/steps';

function kindChoices(): (vscode.QuickPickItem & { template: TemplateKind })[] {
  return [
    {
      template: 'tool',
      label: vscode.l10n.t('PromptX tool'),
      detail: vscode.l10n.t('JavaScript that an agent can call, with a manual'),
    },
    {
      template: 'eidos-tool',
      label: vscode.l10n.t('Eidos tool'),
      detail: vscode.l10n.t('One TypeScript function that an agent can call'),
    },
    {
      template: 'action',
      label: vscode.l10n.t('Row action'),
      detail: vscode.l10n.t('Runs on the rows that you select in a table'),
    },
    {
      template: 'udf',
      label: vscode.l10n.t('SQL function'),
      detail: vscode.l10n.t('A function of your own for queries (UDF)'),
    },
  ];
}

async function chooseFolder(workspaces: Workspaces): Promise<Workspace | undefined> {
  const all = vscode.workspace.workspaceFolders?.length ? workspaces.all() : [];
  if (all.length === 0) {
    throw new ToolcribError('NOT_FOUND', vscode.l10n.t('A new script needs a folder.'), {
      hint: vscode.l10n.t('Open a folder first.'),
    });
  }
  if (all.length === 1) return all[0];
  const items = all.map((workspace) => ({
    label: plain(workspaces.nameOf(workspace)),
    description: plain(workspace.root),
    workspace,
  }));
  return (await pick(items, vscode.l10n.t('In which folder?')))?.workspace;
}

/** Asks for what it was not given, writes the script and opens it. Gives the files. */
export async function newScript(
  { workspaces }: Services,
  givenKind: unknown,
  givenName: unknown,
): Promise<string[] | undefined> {
  const workspace = await chooseFolder(workspaces);
  if (!workspace) return undefined;
  const { root, catalog } = workspace;
  const choices = kindChoices();
  const choice =
    choices.find(({ template }) => template === givenKind) ??
    (await pick(choices, vscode.l10n.t('What kind of script?')));
  if (!choice) return undefined;
  const { createScript, newNameProblem } = await import('../../../language/templates');
  await workspaces.listed();
  const name =
    typeof givenName === 'string'
      ? givenName
      : await vscode.window.showInputBox({
          title: choice.label,
          ignoreFocusOut: true,
          prompt: vscode.l10n.t('Name of the new script'),
          placeHolder: choice.template === 'udf' ? 'word_count' : 'word-count',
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
