import path from 'node:path';
import * as vscode from 'vscode';
import type { Finding } from '../../../authoring/findings';
import { uriOf } from '../services/documents';
import { positionOf } from '../services/positions';

export const OPEN_RULE = 'toolcrib.openRule';

const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
};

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
    const location = new vscode.Location(uriOf(path.resolve(root, other.file)), positionOf(other));
    return new vscode.DiagnosticRelatedInformation(location, other.message);
  });
  return diagnostic;
}
