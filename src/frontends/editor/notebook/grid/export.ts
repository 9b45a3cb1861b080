import fs from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import type { ExportFormat, GridParams } from '../../../../protocol/grid';
import { exportRows } from '../../../../sql/export/formats';
import { replaceFile } from '../../../../store/disk';
import { realPathOf } from '../../services/documents';
import { withProgress } from '../../services/progress';
import type { ShownResult } from './shown-result';

const EXTENSIONS: Record<ExportFormat, string> = { csv: 'csv', json: 'json', markdown: 'md' };

/** Writes the rows of the view, as sorted and filtered, to a file of the user's choice. */
export async function exportResult(
  shown: ShownResult,
  { view, format }: GridParams<'export'>,
): Promise<string> {
  const { connection, result, folder } = shown;
  const extension = EXTENSIONS[format];
  const name = (result.source.table ?? 'result').replace(/[^\p{L}\p{N}_ -]/gu, '_');
  const uri = await vscode.window.showSaveDialog({
    title: vscode.l10n.t('Export'),
    defaultUri: vscode.Uri.file(path.join(folder, `${name}.${extension}`)),
    filters: { [extension.toUpperCase()]: [extension] },
  });
  if (!uri) return '';
  const fileName = path.posix.basename(uri.path);
  await withProgress(vscode.l10n.t('Exporting {0}', fileName), ({ signal }) =>
    write(
      uri,
      exportRows(format, result.columns, connection.pages(result.id, view, signal), { toFile: true }),
    ),
  );
  return vscode.l10n.t('Exported to {0}', fileName);
}

async function write(uri: vscode.Uri, chunks: AsyncIterable<string>): Promise<void> {
  if (uri.scheme !== 'file') {
    const parts = [];
    for await (const chunk of chunks) parts.push(Buffer.from(chunk));
    return vscode.workspace.fs.writeFile(uri, Buffer.concat(parts));
  }
  // An export that is cancelled or fails leaves an older file of that name as it was.
  await replaceFile(realPathOf(uri), (draft) => fs.writeFile(draft, chunks));
}
