import * as vscode from 'vscode';
import { pageHtml } from '../services/html';

/** Loads the grid's bundle, and can load nothing else but the icons inside it. */
export function showViewerPage(webview: vscode.Webview, extensionUri: vscode.Uri): void {
  const dist = vscode.Uri.joinPath(extensionUri, 'dist');
  const bundle = webview.asWebviewUri(vscode.Uri.joinPath(dist, 'grid.js')).toString();
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
  webview.html = pageHtml((nonce) => ({
    allowed: 'img-src data:',
    body: `<script type="module" nonce="${nonce}">
import { startViewer } from ${JSON.stringify(bundle)};
startViewer(acquireVsCodeApi());</script>`,
  }));
}
