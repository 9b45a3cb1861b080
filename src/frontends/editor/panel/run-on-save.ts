import * as vscode from 'vscode';
import { scriptId, stateKeyOf } from '../../../model/script';
import { isImportable } from '../../../base/source-files';
import { uniteGrants, type Grants } from '../../../model/grants';
import { isInsideAny } from '../../../base/paths';
import { grantLines } from '../permissions/wording';
import { confirm } from '../services/notify';
import type { ScriptRef } from '../services/workspaces';

/** Decides whether a save runs a tool: the file must be part of it, and its effects must be agreed to. */
export class RunOnSave {
  isOn = false;
  private readonly agreed = new Set<string>();

  async concerns({ workspace, script }: ScriptRef, saved: string): Promise<boolean> {
    if (!this.isOn || !vscode.workspace.isTrusted) return false;
    if (saved === script.file) return true;
    if (!isImportable(saved) || saved.endsWith('.cases.json')) return false;
    try {
      const { graph } = await workspace.load(await workspace.catalog.resolve(scriptId(script)));
      return isInsideAny(saved, graph.readable);
    } catch {
      return true; // It does not load, perhaps because of this save. The run says why.
    }
  }

  /** Asks once about each side effect that the tool may have. A refusal turns Run on Save off. */
  async confirm({ workspace, script }: ScriptRef, picked: Grants, dryRun: boolean): Promise<boolean> {
    const { write, net, run } = uniteGrants(picked, workspace.store.grants.get(stateKeyOf(script)));
    const effects = dryRun ? [] : grantLines(workspace, { write, net, run }).map(({ text }) => text);
    if (effects.every((effect) => this.agreed.has(effect))) return true;
    const lines = [vscode.l10n.t('Each time, it may:'), ...effects.map((effect) => `• ${effect}`)];
    const question = vscode.l10n.t('Run {0} at every save?', script.name);
    if (!(await confirm(question, vscode.l10n.t('Run on Save'), lines.join('\n')))) this.isOn = false;
    if (this.isOn) for (const effect of effects) this.agreed.add(effect);
    return this.isOn;
  }
}
