import * as vscode from 'vscode';
import type { Run } from '../../../protocol/panel';
import type { Services } from '../services/services';

const SCHEME = 'toolcrib-result';

const pretty = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** Opens results in read-only editors, where the editor's own search and diff work on them. */
export class ResultDocuments {
  private readonly texts = new Map<string, string>();

  constructor(services: Services) {
    const provideTextDocumentContent = (uri: vscode.Uri) =>
      this.texts.get(uri.toString()) ?? vscode.l10n.t('Open this result again from the run panel.');
    services.own(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, { provideTextDocumentContent }),
    );
    services.on(vscode.workspace.onDidCloseTextDocument, ({ uri }) => this.texts.delete(uri.toString()));
  }

  async open(name: string, { id, outcome: { value } }: Run): Promise<void> {
    const uri =
      typeof value === 'string'
        ? this.hold(`${name}.txt`, id, value)
        : this.hold(`${name}.json`, id, pretty(value));
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.One });
  }

  async compare(name: string, first: Run, second: Run): Promise<void> {
    const runs = [first, second].sort((a, b) => a.startedAt - b.startedAt);
    const sides = runs.map(({ id, params, dryRun, omitted, outcome }) => {
      const error = outcome.ok ? undefined : { code: outcome.error.code, message: outcome.error.message };
      const { value, denied } = outcome;
      const text = pretty({ params, dryRun: dryRun || undefined, error, value, denied, omitted });
      return this.hold(`${name}.json`, `${id}-whole`, text);
    });
    const times = runs.map(({ startedAt }) => new Date(startedAt).toLocaleTimeString(vscode.env.language));
    await vscode.commands.executeCommand('vscode.diff', ...sides, `${name}: ${times.join(' ↔ ')}`, {
      viewColumn: vscode.ViewColumn.One,
    });
  }

  private hold(name: string, query: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name.replace(/[\\/]/g, '-')}`, query });
    this.texts.set(uri.toString(), text);
    return uri;
  }
}
