import * as vscode from 'vscode';
import { ToolcribError } from '../../../../base/errors';
import type { GridParams } from '../../../../protocol/grid';
import { REFUSED } from '../../../../protocol/sql-guest';
import type { RowEdit } from '../../../../sql/connection';
import { shortPath } from '../../services/choose-script';
import { logWriter, withProgress } from '../../services/progress';
import type { Services } from '../../services/services';
import { wholeText } from './cell-text';
import type { ShownResult } from './shown-result';

/** All of a value as it would be typed. Null where it cannot be: it is computed, or bytes. */
export async function textToEdit(
  { connection, result }: ShownResult,
  { view, row, column }: GridParams<'textToEdit'>,
): Promise<string | null> {
  if (!(await connection.editableColumns(result.id)).sources[column]) return null;
  const page = await connection.page(result.id, { ...view, offset: row, limit: 1, formatted: true });
  const value = page.rows[0]?.[column] ?? null;
  const formatted = page.formatted?.find(([, at]) => at === column)?.[2];
  return formatted ?? (value instanceof Uint8Array ? null : wholeText(value));
}

/** Throws what the grid shows beside the text that was typed. */
export async function applyEdit(
  services: Services,
  { connection, workspace }: ShownResult,
  edit: RowEdit,
): Promise<void> {
  services.trust.assert();
  const name = vscode.l10n.t('the edit');
  const outcome = await withProgress(vscode.l10n.t('Saving the edit'), (observer) =>
    connection.edit(edit, { ...observer, name, onLog: logWriter(services.log, 'SQL') }),
  );
  if (outcome.ok) return;
  const { code, message, hint, location, scriptCode } = outcome.error;
  const place = location && `(${shortPath(workspace, location.file)}:${location.line})`;
  const more =
    place ??
    (code === 'SQL_ERROR' && (scriptCode === REFUSED || /constraint|mismatch/.test(message)) ? '' : hint);
  throw new ToolcribError(code, `${message} ${more}`.trim());
}
