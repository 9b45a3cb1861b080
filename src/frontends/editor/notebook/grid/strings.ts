import { l10n } from 'vscode';
import type { GridStrings } from '../../../../protocol/grid';

export function countText(count: number): string {
  return count.toLocaleString('en');
}

export function rowsText(count: number): string {
  return count === 1 ? l10n.t('1 row') : l10n.t('{0} rows', countText(count));
}

export function goneText(): string {
  return l10n.t('The rest of this result is no longer in memory. Run its query again.');
}

export function chooseViewText(): string {
  return l10n.t('Choose a view to see its rows.');
}

/** A webview has no `l10n`, so its texts travel with each result. */
export function gridStrings(): GridStrings {
  const blanks = ['{0}', '{1}'];
  return {
    result: l10n.t('Query result'),
    oneRow: l10n.t('1 row'),
    rows: l10n.t('{0} rows', ...blanks),
    rowsOf: l10n.t('{0} of {1} rows', ...blanks),
    selected: l10n.t('{0} selected', ...blanks),
    noRows: l10n.t('No rows.'),
    filter: l10n.t('Filter rows'),
    emptyText: l10n.t('(empty)'),
    blob: l10n.t('BLOB, {0} B', ...blanks),
    table: l10n.t('Table'),
    bar: l10n.t('Bar chart'),
    line: l10n.t('Line chart'),
    scatter: l10n.t('Point chart'),
    across: l10n.t('Horizontal axis'),
    rowNumber: l10n.t('Row number'),
    chartOf: l10n.t('{0} by {1}', ...blanks),
    chartIsPartial: l10n.t('The first {0} of {1} rows are drawn.', ...blanks),
    nothingToChart: l10n.t('A chart needs a column of numbers besides the one on its horizontal axis.'),
    export: l10n.t('Export'),
    exportAs: l10n.t('Export as {0}…', ...blanks),
    copy: l10n.t('Copy'),
    copyWithHeader: l10n.t('Copy with Header'),
    openValue: l10n.t('Open Value'),
    rowActions: l10n.t('Row Actions'),
    undo: l10n.t('Undo Action'),
    disconnected: goneText(),
  };
}
