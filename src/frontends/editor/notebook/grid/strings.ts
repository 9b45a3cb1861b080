import { l10n } from 'vscode';
import { GRID_TEXTS } from '../../../../protocol/grid';
import { translated } from '../../services/localized';

export function countText(count: number): string {
  return count.toLocaleString('en');
}

export function rowsText(count: number): string {
  return count === 1 ? l10n.t('1 row') : l10n.t('{0} rows', countText(count));
}

export function goneText(): string {
  return translated(GRID_TEXTS).disconnected;
}
