import path from 'node:path';
import * as vscode from 'vscode';
import type { Finding } from '../../language/findings';
import { isInside } from '../../protocol/paths';
import { realPathOf } from '../services/documents';

export const OPEN_RULE = 'toolcrib.openRule';

const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
};

/** A real path as the editor spells it, which differs where a folder was opened through a link. */
export function uriOf(file: string): vscode.Uri {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const root = realPathOf(uri);
    if (isInside(file, root)) return vscode.Uri.file(path.join(uri.fsPath, path.relative(root, file)));
  }
  return vscode.Uri.file(file);
}

export function rangeOf({ line, column, endLine, endColumn }: Finding): vscode.Range {
  return new vscode.Range(line - 1, column - 1, endLine - 1, endColumn - 1);
}

export function diagnosticOf(finding: Finding, root: string): vscode.Diagnostic {
  const { code, message, severity, related } = finding;
  const diagnostic = new vscode.Diagnostic(rangeOf(finding), message, SEVERITIES[severity]);
  diagnostic.source = 'Toolcrib';
  const target = vscode.Uri.from({ scheme: 'command', path: OPEN_RULE, query: JSON.stringify([code]) });
  diagnostic.code = { value: code, target };
  if (code === 'unused-dependency' || code === 'builtin-dependency')
    diagnostic.tags = [vscode.DiagnosticTag.Unnecessary];
  diagnostic.relatedInformation = related?.map((other) => {
    const position = new vscode.Position(other.line - 1, other.column - 1);
    const location = new vscode.Location(uriOf(path.resolve(root, other.file)), position);
    return new vscode.DiagnosticRelatedInformation(location, other.message);
  });
  return diagnostic;
}
