import * as vscode from 'vscode';
import { Lazy } from '../../../base/lazy';
import type { ScriptArgument } from '../services/choose-script';
import type { Services } from '../services/services';
import { switchedOn } from './switched-on';

/** Switching triggers on and off. Nothing more loads until one is on. */
export function activate(services: Services): void {
  const lazySwitches = new Lazy(async () =>
    services.own(new (await import('./switches')).Switches(services)),
  );
  const follow = async () => switchedOn(services).length > 0 && (await lazySwitches.get()).update();
  services.on(services.workspaces.onDidChangeScripts, follow);
  services.on(vscode.workspace.onDidSaveTextDocument, follow);
  services.on(vscode.workspace.onDidGrantWorkspaceTrust, follow);
  services.on(services.stateRemoved.event, async (files) => {
    if (switchedOn(services).length > 0) await (await lazySwitches.get()).switchOff(files);
  });
  services.command('toolcrib.switchTriggerOn', async (argument: ScriptArgument) =>
    (await lazySwitches.get()).ask(argument, true),
  );
  services.command('toolcrib.switchTriggerOff', async (argument: ScriptArgument) =>
    (await lazySwitches.get()).ask(argument, false),
  );
}
