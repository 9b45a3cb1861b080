import * as vscode from 'vscode';

/** Whether a text editor or a notebook has a tab for it. A document outlives its tab. */
export function hasTab(
  uri: vscode.Uri,
  type: typeof vscode.TabInputText | typeof vscode.TabInputNotebook,
): boolean {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .some(({ input }) => input instanceof type && input.uri.toString() === uri.toString());
}
