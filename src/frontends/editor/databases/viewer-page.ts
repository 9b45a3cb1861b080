import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

/** Loads the grid's bundle, and can load nothing else but the icons inside it. */
export function showViewerPage(webview: vscode.Webview, extensionUri: vscode.Uri): void {
  const dist = vscode.Uri.joinPath(extensionUri, 'dist');
  const bundle = webview.asWebviewUri(vscode.Uri.joinPath(dist, 'grid.js')).toString();
  const nonce = randomUUID();
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
  webview.html = `<!doctype html>
<html lang="${vscode.env.language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; script-src 'nonce-${nonce}'">
</head>
<body>
<script type="module" nonce="${nonce}">
import { startViewer } from ${JSON.stringify(bundle)};
startViewer(acquireVsCodeApi());
</script>
</body>
</html>`;
}
