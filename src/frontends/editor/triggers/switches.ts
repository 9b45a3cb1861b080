import * as vscode from 'vscode';
import { ToolcribError, type ErrorInfo } from '../../../base/errors';
import type { Script } from '../../../model/script';
import { isTrigger, Triggers, type TriggerListener } from '../../../triggers/triggers';
import type { Workspace } from '../../../workspace';
import { askForNeeds } from '../permissions/consent';
import { chooseScript, type ScriptArgument } from '../services/choose-script';
import { logWriter } from '../services/progress';
import type { Services } from '../services/services';
import { setSwitchedOn, switchedOn } from './switched-on';

/** Fires the triggers that the user has switched on. */
export class Switches implements vscode.Disposable {
  private readonly byWorkspace = new Map<Workspace, Triggers>();
  /** One that fails every minute interrupts once, and again only after it has worked. */
  private readonly failing = new Set<string>();

  constructor(private readonly services: Services) {}

  async ask(argument: ScriptArgument, on: boolean): Promise<void> {
    const { services } = this;
    if (on && !services.trust.check()) return;
    const ref = await chooseScript(services.workspaces, argument, {
      placeHolder: vscode.l10n.t('Choose a trigger'),
      filter: (script) => isTrigger(script) && switchedOn(services).includes(script.file) !== on,
      none: on
        ? vscode.l10n.t('No trigger is switched off. "Toolcrib: New Script" makes one.')
        : vscode.l10n.t('No trigger is switched on.'),
    });
    if (!ref || !isTrigger(ref.script)) return;
    if (!on) return this.switchOff([ref.script.file]);
    if (ref.script.error) throw ToolcribError.fromInfo(ref.script.error);
    // Nobody is there to ask when it fires, so only a lasting consent helps.
    if (await askForNeeds(services, ref, { lasting: true }))
      await this.set([...switchedOn(services), ref.script.file]);
  }

  switchOff(files: string[]): Promise<void> {
    return this.set(switchedOn(this.services).filter((file) => !files.includes(file)));
  }

  async update(): Promise<void> {
    const { workspaces } = this.services;
    const files = vscode.workspace.isTrusted ? switchedOn(this.services) : [];
    const refs = workspaces.scripts().filter(({ script }) => files.includes(script.file));
    for (const { workspace } of refs)
      if (!this.byWorkspace.has(workspace))
        this.byWorkspace.set(workspace, new Triggers(workspace, this.listener));
    const updates = [...this.byWorkspace].map(([workspace, triggers]) => {
      if (!workspaces.all().includes(workspace)) this.byWorkspace.delete(workspace);
      return triggers.update(refs.flatMap((ref) => (ref.workspace === workspace ? ref.script : [])));
    });
    await Promise.all(updates);
  }

  dispose(): void {
    for (const triggers of this.byWorkspace.values())
      triggers.close().catch((thrown) => this.services.errors.record(thrown));
  }

  private async set(files: string[]): Promise<void> {
    await setSwitchedOn(this.services, files);
    this.failing.clear();
    await this.update();
    await vscode.commands.executeCommand('toolcrib.refreshTools');
  }

  private report(script: Script, error: ErrorInfo): void {
    const { errors } = this.services;
    if (this.failing.has(script.file)) return errors.record(ToolcribError.fromInfo(error));
    this.failing.add(script.file);
    const off = { title: vscode.l10n.t('Switch Off'), run: () => this.switchOff([script.file]) };
    void errors.show(ToolcribError.fromInfo(error), { subject: script.name, actions: [off] });
  }

  private readonly listener: TriggerListener = {
    onWatching: ({ name, cron, files }) => this.services.log.info(`[${name}] watching ${cron ?? files}`),
    onProblem: (script, error) => this.report(script, error),
    onLog: ({ name }, entry) => logWriter(this.services.log, name)(entry),
    onFire: async (script, _input, run) => {
      const outcome = await this.services.activity.track(script, run);
      if (outcome.ok) this.failing.delete(script.file);
      else if (outcome.error.code !== 'CANCELLED') this.report(script, outcome.error);
    },
  };
}
