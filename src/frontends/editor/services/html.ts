import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

/** For an element's text, or an attribute in quotes. */
export function escapeHtml(text: string | number | bigint): string {
  return String(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A webview's page. It may load only scripts that carry the nonce, and what `allowed` adds to its policy. */
export function pageHtml(parts: (nonce: string) => { allowed: string; head?: string; body: string }): string {
  const nonce = randomUUID();
  const { allowed, head = '', body } = parts(nonce);
  return `<!doctype html><html lang="${escapeHtml(vscode.env.language)}"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; ${allowed}">
${head}</head><body>${body}</body></html>`;
}
