import * as vscode from 'vscode';
import type { CellOutcome } from '../../sql/connection';

/** Underlines the statement that failed, until its cell is edited or run again. */
export class ErrorMarks implements vscode.Disposable {
  private readonly marks = vscode.languages.createDiagnosticCollection('toolcrib-sql');
  private readonly owned = vscode.Disposable.from(
    this.marks,
    vscode.workspace.onDidChangeTextDocument(
      ({ document, contentChanges }) => contentChanges.length > 0 && this.clear(document),
    ),
    vscode.workspace.onDidCloseTextDocument((document) => this.clear(document)),
  );

  clear({ uri }: vscode.TextDocument): void {
    if (this.marks.has(uri)) this.marks.delete(uri);
  }

  mark(document: vscode.TextDocument, outcome: CellOutcome): void {
    if (outcome.ok || !outcome.failed) return;
    const { code, message, location } = outcome.error;
    const { start, end } = outcome.failed;
    const range = new vscode.Range(document.positionAt(start), document.positionAt(end));
    const mark = Object.assign(new vscode.Diagnostic(range, message), { code, source: 'toolcrib' });
    if (location) {
      const position = new vscode.Position(Math.max(location.line - 1, 0), Math.max(location.column - 1, 0));
      const place = new vscode.Location(vscode.Uri.file(location.file), position);
      mark.relatedInformation = [new vscode.DiagnosticRelatedInformation(place, message)];
    }
    this.marks.set(document.uri, [mark]);
  }

  dispose(): void {
    this.owned.dispose();
  }
}
