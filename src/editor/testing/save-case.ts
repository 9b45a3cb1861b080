import path from 'node:path';
import * as vscode from 'vscode';
import { readCases } from '../../cases/file';
import { caseFileOf, differingPaths, rehearse, saveCase } from '../../cases/save';
import type { Outcome } from '../../protocol/outcome';
import { findScript } from '../services/choose-script';
import { saveIfDirty } from '../services/documents';
import { reveal } from '../services/errors';
import { notify } from '../services/notify';
import { withProgress } from '../services/progress';
import type { Services } from '../services/services';
import { abridged, plain } from '../services/text';
import type { ScriptRef } from '../services/workspaces';

export interface SaveRequest {
  /** The script's. */
  file: string;
  params: unknown;
  outcome: Outcome;
  dryRun?: boolean;
}

function askForName({ script }: ScriptRef, taken: string[]): Thenable<string | undefined> {
  let number = taken.length + 1;
  while (taken.includes(`case ${number}`)) number++;
  return vscode.window.showInputBox({
    title: vscode.l10n.t('Save as a case of {0}', script.name),
    prompt: vscode.l10n.t('Name the case after what it shows'),
    value: `case ${number}`,
    ignoreFocusOut: true,
    validateInput(text) {
      if (text.trim() === '') return vscode.l10n.t('A case needs a name.');
      const message = vscode.l10n.t('This replaces the case of that name.');
      const severity = vscode.InputBoxValidationSeverity.Warning;
      return taken.includes(text.trim()) ? { message, severity } : undefined;
    },
  });
}

/** A second run would write, send or start things twice, so there the user decides. Undefined: they gave up. */
async function mayRunAgain({ workspace, script }: ScriptRef, dryRun?: boolean): Promise<boolean | undefined> {
  const { write, net, run } = await workspace.grantsOf(script.file);
  if (dryRun || (write.length === 0 && net.length === 0 && !run)) return true;
  const choices = [
    { label: vscode.l10n.t('Save without running it again'), again: false },
    { label: vscode.l10n.t('Run it again, to find what differs between runs'), again: true },
  ];
  const placeHolder = vscode.l10n.t('{0} may write, connect or start programs', script.name);
  return (await vscode.window.showQuickPick(choices, { placeHolder, ignoreFocusOut: true }))?.again;
}

async function askWhatToIgnore(paths: string[]): Promise<string[] | undefined> {
  if (paths.length === 0) return [];
  const items = paths.map((place) => ({
    label: place === '$' ? vscode.l10n.t('the whole result') : plain(place),
    picked: place !== '$',
    place,
  }));
  const chosen = await vscode.window.showQuickPick(items, {
    title: vscode.l10n.t('These differ between two runs. Choose what the case ignores'),
    canPickMany: true,
    ignoreFocusOut: true,
  });
  return chosen?.map(({ place }) => place);
}

/** Undefined: the user gave up. */
export async function askAndSave(
  { workspaces, trust, errors }: Services,
  { file: scriptFile, params, outcome, dryRun }: SaveRequest,
): Promise<{ file: string } | undefined> {
  if (!trust.check()) return undefined;
  const ref = await findScript(workspaces, scriptFile);
  const { workspace, script } = ref;
  const file = caseFileOf(workspace, script);
  await saveIfDirty(file);
  const name = (
    await askForName(
      ref,
      readCases(file).map((saved) => saved.name),
    )
  )?.trim();
  const again = name ? outcome.ok && (await mayRunAgain(ref, dryRun)) : undefined;
  if (!name || again === undefined) return undefined;

  const second = again
    ? await withProgress(vscode.l10n.t('Trying the case'), (observer) =>
        rehearse(workspace, script, params, { ...observer, dryRun }),
      )
    : outcome;
  const trouble = again && !second.ok ? second.error : undefined;
  if (trouble?.code === 'CANCELLED') return undefined;
  const ignore = await askWhatToIgnore(second.ok ? differingPaths(outcome.value, second.value) : []);
  if (!ignore) return undefined;
  await saveCase(workspace, script, { name, params, outcome, dryRun, ignore });

  const line = readCases(file).find((saved) => saved.name === name)?.line ?? 1;
  const open = { title: vscode.l10n.t('Open Case'), run: () => reveal({ file, line, column: 1 }) };
  const text = trouble
    ? vscode.l10n.t(
        'Saved "{0}", but it fails when run afresh: {1}',
        name,
        abridged(`${trouble.message} ${trouble.hint}`, 400),
      )
    : vscode.l10n.t('Saved "{0}" in {1}.', name, path.basename(file));
  notify(trouble ? 'warning' : 'info', text, open).catch((thrown) => errors.show(thrown));
  // For the walkthrough, which does not hear of a command that the extension itself runs.
  void vscode.commands.executeCommand('setContext', 'toolcrib.hasCase', true);
  return { file };
}
