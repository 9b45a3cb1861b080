import * as vscode from 'vscode';
import { fieldsOf, isRecord } from '../../../base/json';
import type { ToolInfo } from '../../../sessions/backend';
import { isStringList } from '../../../store/formats';
import { panelColumn } from '../panel/panels';
import type { ShownSandbox, ShownSession } from './nodes';
import { SessionPanel, type PanelParts, type SavedPanel } from './panel';
import { nameOf } from './tree-items';
import { SESSION_VIEW_TYPE } from './view-type';

function isSavedPanel(state: unknown): state is SavedPanel {
  const { session, sessionName, sandbox, sandboxType, tool } = fieldsOf(state);
  const { name, description, inputSchema } = fieldsOf(tool);
  return (
    isStringList([session, sessionName, sandbox, sandboxType, name, description]) && isRecord(inputSchema)
  );
}

/** The open forms of sessions: one tab for each tool of each sandbox. */
export class SessionPanels implements vscode.Disposable {
  private readonly panels = new Set<SessionPanel>();

  constructor(private readonly parts: PanelParts) {}

  open(session: ShownSession, sandbox: ShownSandbox, tool: ToolInfo): SessionPanel {
    const saved = {
      session: session.id,
      sessionName: nameOf(session),
      sandbox: sandbox.id,
      sandboxType: sandbox.type,
      tool,
    };
    const known = this.panelOf(saved);
    if (known) return known;
    const options = { retainContextWhenHidden: true, enableFindWidget: true };
    return this.adopt(
      vscode.window.createWebviewPanel(SESSION_VIEW_TYPE, tool.name, panelColumn(), options),
      saved,
    );
  }

  /** After a reload. The session may not be back yet, so the panel looks for it only when it needs it. */
  restore(view: vscode.WebviewPanel, state: unknown): void {
    if (isSavedPanel(state) && !this.panelOf(state)) this.adopt(view, state);
    else view.dispose();
  }

  closeAllOf({ id }: ShownSession): void {
    for (const { saved, view } of this.panels) if (saved.session === id) view.dispose();
  }

  dispose(): void {
    // The tabs stay, for the next start to restore.
    for (const panel of this.panels) panel.cancel();
  }

  private panelOf({ sandbox, tool }: SavedPanel): SessionPanel | undefined {
    return [...this.panels].find(({ saved }) => saved.sandbox === sandbox && saved.tool.name === tool.name);
  }

  private adopt(view: vscode.WebviewPanel, saved: SavedPanel): SessionPanel {
    const panel = new SessionPanel(this.parts, view, saved);
    this.panels.add(panel);
    view.onDidDispose(() => this.panels.delete(panel));
    return panel;
  }
}
