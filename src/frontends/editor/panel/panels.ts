import * as vscode from 'vscode';
import { isRecord } from '../../../base/json';
import { findScript } from '../services/choose-script';
import type { ScriptRef } from '../services/workspaces';
import { RunPanel, type PanelParts } from './run-panel';
import { VIEW_TYPE } from './view-type';

/** The open run panels: one tab for each tool, all in one group beside the code. */
export class Panels implements vscode.Disposable {
  private readonly byFile = new Map<string, RunPanel>();

  constructor(private readonly parts: PanelParts) {}

  /** The tool's panel, in front. It does not take the keyboard. */
  open(ref: ScriptRef): RunPanel {
    const known = this.byFile.get(ref.script.file);
    if (known) {
      known.reveal();
      return known;
    }
    const place = { viewColumn: panelColumn(), preserveFocus: true };
    const options = { retainContextWhenHidden: true, enableFindWidget: true };
    return this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, ref.script.name, place, options), ref);
  }

  private adopt(view: vscode.WebviewPanel, ref: ScriptRef): RunPanel {
    try {
      const panel = new RunPanel(this.parts, view, ref);
      this.byFile.set(ref.script.file, panel);
      view.onDidDispose(() => this.byFile.delete(ref.script.file));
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
    const file = isRecord(state) && typeof state.file === 'string' ? state.file : undefined;
    const ref = file && (await findScript(workspaces, file, { save: false }).catch(() => undefined));
    if (ref && !this.byFile.has(ref.script.file)) this.adopt(view, ref);
    else view.dispose();
  }

  dispose(): void {
    // The tabs stay, for the next start to restore.
    for (const { session } of this.byFile.values()) session.dispose();
  }
}

function panelColumn(): vscode.ViewColumn {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const isPanel = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputWebview && input.viewType.endsWith(VIEW_TYPE);
  const holder = all.find(({ tabs }) => tabs.some(isPanel));
  // With nothing open, scripts will open in the first group.
  return (
    holder?.viewColumn ?? (activeTabGroup.tabs.length > 0 ? vscode.ViewColumn.Beside : vscode.ViewColumn.Two)
  );
}
