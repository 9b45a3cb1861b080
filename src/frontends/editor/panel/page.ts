import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';
import { escapeHtml } from '../services/html';
import { panelTexts } from './texts';

/** Gives a webview the panel's page. Nothing of a script is in it: that arrives as messages. */
export function loadPage(webview: vscode.Webview, extensionUri: vscode.Uri): void {
  const folder = vscode.Uri.joinPath(extensionUri, 'dist', 'panel');
  const url = (name: string) =>
    escapeHtml(webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString());
  const nonce = randomBytes(16).toString('hex');
  const own = webview.cspSource;
  // A webview may start a worker only from a blob, which it makes from a file that it fetches.
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${own}; font-src ${own}; img-src data:; connect-src ${own}; worker-src blob:; base-uri 'none'; form-action 'none'`;
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = `<!doctype html>
<html lang="${escapeHtml(vscode.env.language)}">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="stylesheet" href="${url('main.css')}">
    <title>Toolcrib</title>
  </head>
  <body>
    <main data-worker="${url('worker.js')}" data-texts="${escapeHtml(JSON.stringify(panelTexts()))}"></main>
    <script nonce="${nonce}" src="${url('main.js')}"></script>
  </body>
</html>`;
}
