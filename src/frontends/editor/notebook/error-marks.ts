import * as vscode from 'vscode';
import type { CellOutcome } from '../../../sql/connection';
import { locationOf, rangeIn } from '../services/positions';
import type { Services } from '../services/services';

/** Underlines the statement that failed, until its cell is edited or run again. */
export class ErrorMarks {
  private readonly marks = vscode.languages.createDiagnosticCollection('toolcrib-sql');

  constructor(services: Services) {
    services.own(this.marks);
    services.on(vscode.workspace.onDidCloseTextDocument, (document) => this.clear(document));
    services.on(vscode.workspace.onDidChangeTextDocument, ({ document, contentChanges }) => {
      if (contentChanges.length > 0) this.clear(document);
    });
  }

  clear({ uri }: vscode.TextDocument): void {
    if (this.marks.has(uri)) this.marks.delete(uri);
  }

  mark(document: vscode.TextDocument, outcome: CellOutcome): void {
    if (outcome.ok || !outcome.failed) return;
    const { code, message, location } = outcome.error;
    const range = rangeIn(document, outcome.failed);
    const mark = Object.assign(new vscode.Diagnostic(range, message), { code, source: 'Toolcrib' });
    if (location)
      mark.relatedInformation = [new vscode.DiagnosticRelatedInformation(locationOf(location), message)];
    this.marks.set(document.uri, [mark]);
  }
}
