import * as vscode from 'vscode';
import type { Finding, Fix } from '../../../authoring/findings';
import { uriOf } from '../services/documents';
import { rangeIn } from '../services/positions';
import { diagnosticOf, rangeOf } from './diagnostic';
import type { Problems } from './problems';

function actionOf(document: vscode.TextDocument, { title, edits, creates, command }: Fix): vscode.CodeAction {
  const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
  action.edit = new vscode.WorkspaceEdit();
  for (const edit of edits) action.edit.replace(document.uri, rangeIn(document, edit), edit.text);
  if (command) action.command = { title, command, arguments: [document.uri] };
  if (creates) {
    const uri = uriOf(creates.file);
    action.edit.createFile(uri, { contents: Buffer.from(creates.text), ignoreIfExists: true });
    action.command = { title, command: 'vscode.open', arguments: [uri, vscode.ViewColumn.Beside] };
  }
  return action;
}

function silencing(document: vscode.TextDocument, { line, code }: Finding): Fix {
  const { text, range, firstNonWhitespaceCharacterIndex } = document.lineAt(line - 1);
  const start = document.offsetAt(range.start);
  const lineEnd = document.eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n';
  const comment = `${text.slice(0, firstNonWhitespaceCharacterIndex)}// toolcrib-ignore ${code}${lineEnd}`;
  return {
    title: vscode.l10n.t('Ignore {0} on this line', code),
    edits: [{ start, end: start, text: comment }],
  };
}

export class QuickFixes implements vscode.CodeActionProvider {
  constructor(private readonly problems: Problems) {}

  async provideCodeActions(
    document: vscode.TextDocument,
    range: vscode.Range,
    { diagnostics }: vscode.CodeActionContext,
  ): Promise<vscode.CodeAction[]> {
    if (!diagnostics.some(({ source }) => source === 'Toolcrib')) return [];
    // What is shown may be a keystroke behind, and an edit must fit the text exactly.
    const { findings = [], root = '' } = (await this.problems.of(document)) ?? {};
    return findings
      .filter((finding) => rangeOf(finding).intersection(range))
      .flatMap((finding) => {
        const fixes = [...finding.fixes];
        if (finding.severity !== 'error') fixes.push(silencing(document, finding));
        return fixes.map((fix) =>
          Object.assign(actionOf(document, fix), {
            diagnostics: [diagnosticOf(finding, root)],
            isPreferred: fix === finding.fixes[0],
          }),
        );
      });
  }
}
