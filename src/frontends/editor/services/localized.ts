import * as vscode from 'vscode';
import type { Localized } from '../../../kinds';

/** For the texts that a descriptor holds, which `l10n.t` has no entry for. */
export function localized({ en, zh }: Localized): string {
  return vscode.env.language === 'zh-cn' ? zh : en;
}
