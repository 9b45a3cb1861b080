import * as vscode from 'vscode';

/** Ticks a step. Its command alone would tick it even where the user gave up, or it failed. */
export function completeStep(step: 'hasCreated' | 'hasRun' | 'hasCase' | 'hasPassed' | 'hasCopied'): void {
  void vscode.commands.executeCommand('setContext', `toolcrib.${step}`, true);
}
