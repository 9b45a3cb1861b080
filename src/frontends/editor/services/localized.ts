import * as vscode from 'vscode';
import type { Localized } from '../../../kinds';

/** For the texts that a descriptor holds, which `l10n.t` has no entry for. */
export function localized({ en, zh }: Localized): string {
  return vscode.env.language === 'zh-cn' ? zh : en;
}

/** For a webview's table of texts. */
export function translated<Texts extends Record<string, string>>(texts: Texts): Texts {
  const entries = Object.entries(texts).map(([key, text]) => [key, vscode.l10n.bundle?.[text] ?? text]);
  return Object.fromEntries(entries) as Texts;
}
