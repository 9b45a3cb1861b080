import { setTimeout as pause } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Services } from '../services/services';

const ATTEMPTS = 30;
const PAUSE_MS = 200;

/** Get Started. */
export function activate(services: Services): void {
  services.command('toolcrib.getStarted', async () => {
    const id = `${services.context.extension.id}#toolcrib.start`;
    // The editor reads extensions' walkthroughs only on first need, and opens its own until it has.
    // Marking a step fails until then. This step shows only while it is not done, so no progress is lost.
    const isKnown = () =>
      vscode.commands.executeCommand('welcome.markStepIncomplete', `${id}#folder`).then(
        () => true,
        () => false,
      );
    for (let attempt = 0; attempt < ATTEMPTS && !(await isKnown()); attempt++) await pause(PAUSE_MS);
    await vscode.commands.executeCommand('workbench.action.openWalkthrough', id);
  });
}
