import * as vscode from 'vscode';

/** A quick pick that stays open without the focus, which a webview takes back just after the palette closes. */
export function pick<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  placeHolder: string | undefined,
  options?: vscode.QuickPickOptions,
): Thenable<Item | undefined> {
  return vscode.window.showQuickPick(items, { ...options, placeHolder, ignoreFocusOut: true });
}

/** The same, but it asks only where there are several items. */
export const pickIfSeveral: typeof pick = async (items, ...rest) =>
  items.length > 1 ? pick(items, ...rest) : items[0];

export function pickMany<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  options: vscode.QuickPickOptions,
): Thenable<Item[] | undefined> {
  return vscode.window.showQuickPick(items, { ...options, canPickMany: true, ignoreFocusOut: true });
}

/** An input box that stays open as `pick` does. */
export function askText(options: vscode.InputBoxOptions): Thenable<string | undefined> {
  return vscode.window.showInputBox({ ...options, ignoreFocusOut: true });
}
