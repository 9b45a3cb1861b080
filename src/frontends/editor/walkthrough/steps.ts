import * as vscode from 'vscode';

/** Marks a step as done. An `onCommand` event would mark it even where the user cancelled, or it failed. */
export function completeStep(step: 'hasCreated' | 'hasRun' | 'hasCase' | 'hasPassed' | 'hasCopied'): void {
  void vscode.commands.executeCommand('setContext', `toolcrib.${step}`, true);
}
