import * as vscode from 'vscode';
import type { CellOutcome } from '../../../sql/connection';
import { locationOf, rangeIn } from '../services/positions';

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
    const range = rangeIn(document, outcome.failed);
    const mark = Object.assign(new vscode.Diagnostic(range, message), { code, source: 'toolcrib' });
    if (location)
      mark.relatedInformation = [new vscode.DiagnosticRelatedInformation(locationOf(location), message)];
    this.marks.set(document.uri, [mark]);
  }

  dispose(): void {
    this.owned.dispose();
  }
}
