import * as vscode from 'vscode';
import type { Outcome } from '../../protocol/outcome';
import type { ScriptRef } from '../services/workspaces';
import { resultText, type ResultText } from './result-text';

const SCHEME = 'toolcrib-result';

/** Shows each script's last result in a read-only editor beside its source. */
export class ResultDocuments implements vscode.Disposable {
  private readonly results = new Map<string, ResultText>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly owned = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: this.changed.event,
      provideTextDocumentContent: (uri) =>
        this.results.get(uri.toString())?.text ?? vscode.l10n.t('Run the tool again to see its result.'),
    }),
    vscode.languages.registerDocumentLinkProvider(
      { scheme: SCHEME },
      { provideDocumentLinks: ({ uri }) => this.linksIn(uri) },
    ),
  );

  async show(ref: ScriptRef, outcome: Outcome): Promise<void> {
    const name = ref.script.name.replace(/[\\/]/g, '-');
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name}.result`, query: ref.script.file });
    this.results.set(uri.toString(), resultText(ref, outcome));
    this.changed.fire(uri);
    const document = await vscode.workspace.openTextDocument(uri);
    await vscode.languages.setTextDocumentLanguage(document, SCHEME);
    await vscode.window.showTextDocument(uri, {
      viewColumn: resultColumn(),
      preserveFocus: true,
      preview: true,
    });
  }

  private linksIn(uri: vscode.Uri): vscode.DocumentLink[] {
    const link = this.results.get(uri.toString())?.link;
    if (!link) return [];
    const { file, line, column } = link.location;
    return [
      new vscode.DocumentLink(link.range, vscode.Uri.file(file).with({ fragment: `L${line},${column}` })),
    ];
  }

  dispose(): void {
    this.owned.dispose();
  }
}

/** Where results already are; else beside what is open. */
function resultColumn(): vscode.ViewColumn {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const isResult = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputText && input.uri.scheme === SCHEME;
  const holder = all.find(({ activeTab }) => activeTab && isResult(activeTab));
  return (
    holder?.viewColumn ??
    (activeTabGroup.tabs.length > 0 ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active)
  );
}
