import * as vscode from 'vscode';
import { PANEL_TEXTS } from '../../../protocol/panel';
import { pageHtml, escapeHtml } from '../services/html';
import { translated } from '../services/localized';

/** Gives a webview the panel's page. Nothing of a script is in it: that arrives as messages. */
export function loadPage(webview: vscode.Webview, extensionUri: vscode.Uri): void {
  const folder = vscode.Uri.joinPath(extensionUri, 'dist', 'panel');
  const url = (name: string) =>
    escapeHtml(webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString());
  const own = webview.cspSource;
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = pageHtml((nonce) => ({
    // A webview may start a worker only from a blob, which it makes from a file that it fetches.
    allowed: `style-src ${own}; font-src ${own}; img-src data:; media-src data:; connect-src ${own}; worker-src blob:; base-uri 'none'; form-action 'none'`,
    head: `<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" href="${url('main.css')}"><title>Toolcrib</title>`,
    body: `<main data-worker="${url('worker.js')}" data-texts="${escapeHtml(JSON.stringify(translated(PANEL_TEXTS)))}"></main>
<script nonce="${nonce}" src="${url('main.js')}"></script>`,
  }));
}
