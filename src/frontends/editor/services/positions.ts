import * as vscode from 'vscode';
import type { SourceLocation } from '../../../base/errors';

/** The core counts lines and columns from 1, and the editor from 0. */
export function positionOf({ line, column }: Omit<SourceLocation, 'file'>): vscode.Position {
  return new vscode.Position(Math.max(line - 1, 0), Math.max(column - 1, 0));
}

export function locationOf(location: SourceLocation): vscode.Location {
  return new vscode.Location(vscode.Uri.file(location.file), positionOf(location));
}

/** `start` and `end` are offsets into the document's text. */
export function rangeIn(
  document: vscode.TextDocument,
  { start, end }: { start: number; end: number },
): vscode.Range {
  return new vscode.Range(document.positionAt(start), document.positionAt(end));
}
