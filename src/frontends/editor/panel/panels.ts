import fs from 'node:fs';
import * as vscode from 'vscode';
import { scriptId, type ScriptKey } from '../../../model/script';
import { MoveLog } from '../../../access/move-log';
import { fieldsOf } from '../../../base/json';
import { findScript } from '../services/choose-script';
import type { ScriptRef } from '../services/workspaces';
import { RunPanel, type PanelParts } from './run-panel';
import { VIEW_TYPE } from './view-type';

/** The open run panels: one tab for each tool, all in one group beside the code. */
export class Panels implements vscode.Disposable {
  private readonly panels = new Set<RunPanel>();

  constructor(private readonly parts: PanelParts) {
    parts.services.on(parts.services.stateRemoved.event, (files) => this.followOrClose(files));
  }

  /** The tool's panel, in front. It does not take the keyboard. */
  open(ref: ScriptRef): RunPanel {
    const known = this.panelOf(ref.script);
    if (known) {
      known.reveal();
      return known;
    }
    const place = { viewColumn: panelColumn(), preserveFocus: true };
    const options = { retainContextWhenHidden: true, enableFindWidget: true };
    return this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, ref.script.name, place, options), ref);
  }

  private panelOf(script: ScriptKey): RunPanel | undefined {
    return [...this.panels].find(({ session }) => scriptId(session.ref.script) === scriptId(script));
  }

  private followOrClose(files: string[]): void {
    const { runner, services } = this.parts;
    runner.lastScript &&= this.afterMoves(runner.lastScript);
    for (const { session, view } of this.panels) {
      if (!files.includes(session.ref.script.file)) continue;
      session.followMove();
      if (!fs.existsSync(session.ref.script.file)) view.dispose();
      else session.refresh().catch((thrown) => services.errors.record(thrown));
    }
  }

  private afterMoves(script: ScriptKey): ScriptKey {
    return { ...script, file: new MoveLog(this.parts.services.store).currentPathOf(script.file) };
  }

  private adopt(view: vscode.WebviewPanel, ref: ScriptRef): RunPanel {
    try {
      const panel = new RunPanel(this.parts, view, ref);
      this.panels.add(panel);
      view.onDidDispose(() => this.panels.delete(panel));
      return panel;
    } catch (thrown) {
      view.dispose();
      throw thrown;
    }
  }

  /** After a reload of the window. A tab whose tool is gone, or has another tab by now, closes. */
  async restore(view: vscode.WebviewPanel, state: unknown): Promise<void> {
    const { workspaces } = this.parts.services;
    await workspaces.listed();
    const { file, export: exported } = fieldsOf(state);
    const script = typeof file === 'string' && this.afterMoves({ file, export: exported?.toString() });
    const ref = script && (await findScript(workspaces, { script }, { save: false }).catch(() => undefined));
    if (ref && !this.panelOf(ref.script)) this.adopt(view, ref);
    else view.dispose();
  }

  dispose(): void {
    // The tabs stay, for the next start to restore.
    for (const { session } of this.panels) session.dispose();
  }
}

export function panelColumn(): vscode.ViewColumn {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const isPanel = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputWebview && input.viewType.includes(VIEW_TYPE);
  const holder = all.find(({ tabs }) => tabs.some(isPanel));
  // With nothing open, scripts will open in the first group.
  return (
    holder?.viewColumn ?? (activeTabGroup.tabs.length > 0 ? vscode.ViewColumn.Beside : vscode.ViewColumn.Two)
  );
}
