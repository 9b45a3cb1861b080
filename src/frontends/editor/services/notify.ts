import * as vscode from 'vscode';
import { plain } from './text';

export interface Action {
  title: string;
  run(): unknown;
}

const SHOW = {
  info: 'showInformationMessage',
  warning: 'showWarningMessage',
  error: 'showErrorMessage',
} as const;

/** Shows a notification as plain text, and runs the action that is chosen. It may never be answered. */
export async function notify(
  severity: keyof typeof SHOW,
  message: string,
  ...actions: Action[]
): Promise<void> {
  const titles = actions.map(({ title }) => title);
  const chosen = await vscode.window[SHOW[severity]](plain(message), ...titles);
  await actions.find(({ title }) => title === chosen)?.run();
}

/** Asks in a modal dialog, as plain text. True if the user chose `action`. */
export async function confirm(question: string, action: string, detail?: string): Promise<boolean> {
  const options = { modal: true, ...(detail && { detail: plain(detail) }) };
  return (await vscode.window.showWarningMessage(plain(question), options, action)) === action;
}
