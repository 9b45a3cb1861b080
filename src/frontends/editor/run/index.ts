import * as vscode from 'vscode';
import { Lazy } from '../../../base/lazy';
import type { Intent, Run } from '../../../protocol/panel';
import { ResultDocuments } from '../panel/result-documents';
import { VIEW_TYPE } from '../panel/view-type';
import type { ScriptArgument } from '../services/choose-script';
import type { Services } from '../services/services';
import type { ScriptRef } from '../services/workspaces';
import { registerLenses } from './code-lens';

/** Run Tool, Run Again and Debug Tool. All but the registrations loads at the first run, or when a panel is restored. */
export function activate(services: Services): void {
  const documents = new ResultDocuments(services);
  const commands = new Lazy(async () => new (await import('./commands')).RunCommands(services, documents));

  const command = (intent: Intent) => async (target: ScriptArgument, params?: unknown) =>
    (await commands.get()).start(intent, target, params);
  services.command('toolcrib.runTool', command('run'));
  services.command('toolcrib.debugTool', command('debug'));
  services.command('toolcrib.runAgain', async (target: ScriptArgument) =>
    (await commands.get()).runAgain(target),
  );
  services.command('toolcrib.showRun', async (ref: ScriptRef, run: Run, intent?: Intent) =>
    (await commands.get()).show(ref, run, intent),
  );
  services.own(
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: async (view, state) => (await commands.get()).panels.restore(view, state),
    }),
  );
  services.own(registerLenses(services));
}
