import * as vscode from 'vscode';
import { isInside } from '../../../base/paths';
import { serverStartIn } from '../../../formats/server/candidates';
import { realPathOf } from '../services/documents';
import type { CommandId, Services } from '../services/services';

const SOURCES = ['javascript', 'typescript'].map((language) => ({ language, scheme: 'file' }));

/** Above the line that starts a server: the offer to add it, and from then on Run and Debug. */
export function registerLenses({ workspaces }: Services): vscode.Disposable {
  return vscode.languages.registerCodeLensProvider(SOURCES, {
    onDidChangeCodeLenses: (listener) => workspaces.onDidChangeScripts(() => listener()),
    provideCodeLenses(document) {
      const offset = serverStartIn(document.getText());
      if (offset === undefined) return [];
      const file = realPathOf(document.uri);
      const workspace = workspaces.all().find(({ root }) => isInside(file, root)) && workspaces.forFile(file);
      if (!workspace) return [];
      const { range } = document.lineAt(document.positionAt(offset));
      const lens = (title: string, command: CommandId, argument: unknown) =>
        new vscode.CodeLens(range, { title, command, arguments: [argument] });
      const script = workspace.catalog.servers.all().find(({ server }) => server?.file === file);
      if (!script)
        return [lens(`$(add) ${vscode.l10n.t('Add to Toolcrib')}`, 'toolcrib.addServer', document.uri)];
      return [
        lens(`$(play) ${vscode.l10n.t('Run')}`, 'toolcrib.runTool', { script }),
        lens(vscode.l10n.t('Debug'), 'toolcrib.debugTool', { script }),
      ];
    },
  });
}
