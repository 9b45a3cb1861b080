import * as vscode from 'vscode';
import type { Script } from '../../../model/script';
import { manualOf } from '../../../catalog/manual';
import { kindOf } from '../../../kinds';
import { realPathOf, SCRIPT_DOCUMENTS } from '../services/documents';
import type { CommandId, Services } from '../services/services';

/** Run, Run Again, Debug and Open Manual above each tool's definition, wherever its file lies. */
export function registerLenses(services: Services): vscode.Disposable {
  return vscode.languages.registerCodeLensProvider(SCRIPT_DOCUMENTS, {
    onDidChangeCodeLenses: (listener) => services.activity.onDidChange(() => listener()),
    async provideCodeLenses(document) {
      const { readSource } = await import('../../../formats/read');
      return readSource(realPathOf(document.uri), document.getText())
        .scripts.filter((script) => !kindOf(script).editor.runCommand)
        .flatMap((script) => lensesOf(services, script));
    },
  });
}

function lensesOf({ activity }: Services, script: Script): vscode.CodeLens[] {
  const range = new vscode.Range(script.line - 1, 0, script.line - 1, 0);
  const lens = (title: string, command: CommandId) =>
    new vscode.CodeLens(range, { title, command, arguments: [{ script }] });
  const { last, running } = activity.of(script);
  return [
    lens(`$(play) ${vscode.l10n.t('Run')}`, 'toolcrib.runTool'),
    ...(last || running > 0 ? [lens(vscode.l10n.t('Run Again'), 'toolcrib.runAgain')] : []),
    lens(vscode.l10n.t('Debug'), 'toolcrib.debugTool'),
    ...(manualOf(script) ? [lens(vscode.l10n.t('Open Manual'), 'toolcrib.openManual')] : []),
  ];
}
