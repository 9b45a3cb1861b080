import * as vscode from 'vscode';
import { decodeSource } from '../../../base/text';
import { isSourceFile, mayBeScript } from '../../../formats/recognise';
import type { Mark } from '../../../share/diff/marks';
import { Batcher } from '../services/batcher';
import { realPathOf } from '../services/documents';
import { rangeIn } from '../services/positions';
import type { Services } from '../services/services';

const PAUSE_MS = 400;

/** Keeps the marks of the visible scripts current, from their syntax alone. */
export class BreakMarks {
  private readonly collection = vscode.languages.createDiagnosticCollection('toolcrib-diff');
  /** What a full comparison found. It holds while both versions of the file stay as they were. */
  private readonly compared = new WeakMap<vscode.TextDocument, { stamp: string; marks: Mark[] }>();
  private readonly passes = new Batcher(PAUSE_MS, () =>
    this.update().catch((thrown) => this.services.errors.record(thrown)),
  );

  constructor(private readonly services: Services) {
    const schedule = () => this.passes.schedule();
    // A commit changes no document, but it does add to this log.
    const commits = vscode.workspace.createFileSystemWatcher('**/.git/logs/HEAD');
    services.own(vscode.Disposable.from(this.passes, this.collection, commits));
    services.on(commits.onDidChange, schedule);
    services.on(vscode.window.onDidChangeVisibleTextEditors, schedule);
    services.on(vscode.window.onDidChangeWindowState, ({ focused }) => focused && schedule());
    services.on(vscode.workspace.onDidGrantWorkspaceTrust, schedule);
    services.on(
      vscode.workspace.onDidChangeTextDocument,
      ({ document }) => isSourceFile(document.uri.path) && schedule(),
    );
    services.on(vscode.workspace.onDidCloseTextDocument, ({ uri }) => this.collection.delete(uri));
    schedule();
  }

  async keep(document: vscode.TextDocument, marks: Mark[]): Promise<void> {
    this.compared.set(document, { stamp: `${document.version} ${await committedText(document)}`, marks });
    this.show(document, marks);
  }

  private async update(): Promise<void> {
    // A repository's settings can make git start programs.
    if (!vscode.workspace.isTrusted) return;
    const visible = vscode.window.visibleTextEditors.map(({ document }) => document);
    const marked = vscode.workspace.textDocuments.filter(({ uri }) => this.collection.get(uri)?.length);
    for (const document of new Set([...visible, ...marked])) {
      if (document.uri.scheme === 'file' && isSourceFile(document.uri.path))
        this.show(document, await this.marksOf(document));
    }
  }

  private async marksOf(document: vscode.TextDocument): Promise<Mark[]> {
    const file = realPathOf(document.uri);
    const committed = mayBeScript(file, document.getText()) ? await committedText(document) : undefined;
    if (committed === undefined) return [];
    const { breakingEdits } = await import('../../../share/diff/marks');
    const known = this.compared.get(document);
    if (known?.stamp === `${document.version} ${committed}`) return known.marks;
    if (committed === document.getText()) return [];
    const others = this.services.workspaces
      .forFile(file)
      .catalog.current()
      .filter((script) => script.file !== file);
    return breakingEdits(file, committed, document.getText(), new Set(others.map(({ name }) => name)));
  }

  private show(document: vscode.TextDocument, marks: Mark[]): void {
    if (this.passes.isDisposed || document.isClosed) return;
    const diagnostics = marks.map((mark) => {
      const text = vscode.l10n.t('Breaking since the last commit. {0}', mark.message);
      const diagnostic = new vscode.Diagnostic(
        rangeIn(document, mark),
        text,
        vscode.DiagnosticSeverity.Warning,
      );
      return Object.assign(diagnostic, { source: 'Toolcrib', code: 'breaking-change' });
    });
    this.collection.set(document.uri, diagnostics.length > 0 ? diagnostics : undefined);
  }
}

async function committedText({ uri }: vscode.TextDocument): Promise<string | undefined> {
  const bytes = await (await import('../../../share/diff/git')).committedBytes(realPathOf(uri), 'HEAD');
  return bytes && decodeSource(bytes);
}
