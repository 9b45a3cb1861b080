import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import type { Connection, Imported, Notice } from '../../../sql/connection';
import { notify } from '../services/notify';
import { withProgress } from '../services/progress';
import type { Services } from '../services/services';
import { rowsText } from './grid/strings';

export function importedText({ table, rowCount, detected }: Imported): string {
  const done = vscode.l10n.t('Imported {0} into {1}.', rowsText(rowCount), table);
  return detected.length > 0 ? `${done}\n${vscode.l10n.t('Detected: {0}.', detected.join('; '))}` : done;
}

export function noticeText(notice: Notice): string {
  switch (notice.kind) {
    case 'restarted':
      return [
        vscode.l10n.t('The connection was restarted. All that was committed is still there.'),
        vscode.l10n.t('Temp tables, pragmas and any open transaction are gone.'),
      ].join('\n');
    case 'reloaded':
      return vscode.l10n.t('Another program changed the database, so it was read again.');
    case 'imported':
      return importedText(notice.imported);
    case 'event-failed':
      return notice.message;
    case 'reindex':
      return vscode.l10n.t(
        'The function {0} has changed. Until they are rebuilt, these indexes may give wrong answers: {1}.',
        notice.udf,
        notice.indexes.join(', '),
      );
  }
}

export function offerReindex(
  { errors }: Services,
  connection: Connection,
  notice: Notice & { kind: 'reindex' },
): void {
  const title = vscode.l10n.t('Reindex');
  async function run(): Promise<void> {
    const outcome = await withProgress(title, (observer) => connection.run(notice.sql, observer));
    connection.release(outcome.results.map(({ id }) => id));
    if (!outcome.ok) throw ToolcribError.fromInfo(outcome.error);
    void notify('info', vscode.l10n.t('Rebuilt {0}.', notice.indexes.join(', ')));
  }
  notify('warning', noticeText(notice), { title, run }).catch((thrown) => errors.show(thrown));
}
