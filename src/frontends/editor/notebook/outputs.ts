import * as vscode from 'vscode';
import type { ErrorInfo } from '../../../base/errors';
import { GRID_MIME, type GridData } from '../../../protocol/grid';
import type { StatementResult } from '../../../model/sql';
import { abridged } from '../services/text';
import { countText, rowsText } from './grid/strings';
import { briefText } from './grid/cell-text';

/** A script of ten thousand statements must not become ten thousand outputs. */
export const OUTPUT_LIMITS = { grids: 50, listedStatements: 20 } as const;

const { NotebookCellOutput: Output, NotebookCellOutputItem: Item } = vscode;

export function textOutput(lines: string[]): vscode.NotebookCellOutput[] {
  return lines.length > 0 ? [new Output([Item.text(lines.join('\n'))])] : [];
}

/** The plain text is what Copy Cell Output and a screen reader's accessible view get. */
export function gridOutput(data: GridData): vscode.NotebookCellOutput {
  const lines = [data.columns, ...data.rows].map((row) => row.map(briefText).join('\t'));
  const rest = data.rowCount > data.rows.length ? [`… ${rowsText(data.rowCount)}`] : [];
  return new Output([Item.json(data, GRID_MIME), Item.text([...lines, ...rest].join('\n'))]);
}

function effectText(changes: number): string {
  return changes > 0 ? vscode.l10n.t('{0} changed', rowsText(changes)) : vscode.l10n.t('done');
}

/** A line for each of several statements in a row that show no grid, or one line for all of a great many. */
export function statementLines(text: string, results: StatementResult[]): string[] {
  if (results.length > OUTPUT_LIMITS.listedStatements) {
    const changes = results.reduce((sum, result) => sum + result.changes, 0);
    return [`${vscode.l10n.t('{0} statements', countText(results.length))} → ${effectText(changes)}`];
  }
  return results.map(({ span, columns, rowCount, changes }) => {
    const effect = columns.length > 0 ? rowsText(rowCount) : effectText(changes);
    return `${abridged(text.slice(span.start, span.end), 60)} → ${effect}`;
  });
}

/** Without a stack, which is the one part that the editor searches for links and markup. */
export function errorOutput(
  { code, message, hint }: ErrorInfo,
  locationLines: string[],
): vscode.NotebookCellOutput {
  const error = { name: code, message: [message, ...locationLines, hint].join('\n') };
  return new Output([Item.json(error, 'application/vnd.code.notebook.error')]);
}
