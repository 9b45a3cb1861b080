import * as vscode from 'vscode';
import { ToolcribError } from '../../../../base/errors';
import { countIn, GRID_LIMITS, type GridParams } from '../../../../protocol/grid';
import type { SqlValue } from '../../../../model/sql';
import { selectedPages, type ShownResult } from './shown-result';
import { countText, rowsText } from './strings';
import { clipboardText, wholeText } from './cell-text';

export async function copyCells(shown: ShownResult, params: GridParams<'copy'>): Promise<string> {
  const { rows, columns } = params.selection;
  if (countIn(rows) * countIn([columns]) > GRID_LIMITS.copiedCells) {
    const message = vscode.l10n.t('At most {0} cells can be copied.', countText(GRID_LIMITS.copiedCells));
    throw new ToolcribError('TOO_LARGE', message, { hint: vscode.l10n.t('Export the result instead.') });
  }
  const chosenOf = (row: SqlValue[]) => row.slice(columns[0], columns[1] + 1);
  const lines = params.withHeader ? [chosenOf(shown.result.columns)] : [];
  for await (const page of selectedPages(shown, params.view, rows))
    for (const row of page.rows) lines.push(chosenOf(row));
  await vscode.env.clipboard.writeText(clipboardText(lines));
  return vscode.l10n.t('Copied {0}', rowsText(countIn(rows)));
}

/** A cell shows one line. An editor shows all of its value. */
export async function openValue(
  { connection, result }: ShownResult,
  { view, row, column }: GridParams<'open'>,
): Promise<string> {
  const { rows } = await connection.page(result.id, { ...view, offset: row, limit: 1 });
  const content = wholeText(rows[0]?.[column] ?? null);
  if (content === '') return '';
  const language = /^\s*(\{.*\}|\[.*\])\s*$/s.test(content) ? 'json' : 'plaintext';
  const document = await vscode.workspace.openTextDocument({ content, language });
  await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Beside, preview: true });
  return '';
}
