import path from 'node:path';
import * as vscode from 'vscode';
import { manualOf } from '../../../catalog/manual';
import { KINDS } from '../../../kinds';
import type { Script } from '../../../model/script';
import { localized } from '../services/localized';
import type { Services } from '../services/services';
import type { ScriptRef } from '../services/workspaces';
import { switchedOn } from '../triggers/switched-on';
import type { AgentFacts } from './agent-facts';
import { scriptItem, tokensText } from './script-item';

/** A script's row is a ScriptRef, which is what its menu commands receive. */
type Row = ScriptRef | { item: vscode.TreeItem; children?: Row[] };

/** Folders (where several have scripts), then kinds, then scripts, then their manual and packages. */
export class ToolsTree implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly facts = new WeakMap<Script, AgentFacts | undefined>();
  /** Loaded with the first rows. */
  private agentFactsOf?: (script: Script) => AgentFacts | undefined;

  constructor(private readonly services: Services) {}

  refresh(): void {
    this.changed.fire();
  }

  getTreeItem(row: Row): vscode.TreeItem {
    if ('item' in row) return row.item;
    const { services } = this;
    return scriptItem(
      row,
      services.activity.of(row.script),
      this.factsOf(row),
      switchedOn(services).includes(row.script.file),
    );
  }

  async getChildren(row?: Row): Promise<Row[]> {
    if (row) return 'item' in row ? (row.children ?? []) : detailRows(row);
    const { workspaces } = this.services;
    this.agentFactsOf ??= (await import('./agent-facts')).agentFactsOf;
    await workspaces.listed();
    const tokensOf = (ref: ScriptRef) => this.factsOf(ref)?.tokens ?? 0;
    const scripts = workspaces.scripts();
    const folders = workspaces
      .all()
      .filter((folder) => scripts.some(({ workspace }) => workspace === folder));
    if (folders.length <= 1) return kindRows(scripts, '', tokensOf);
    return folders.map((folder) => {
      const own = scripts.filter(({ workspace }) => workspace === folder);
      const item = groupItem(workspaces.nameOf(folder), folder.root);
      item.iconPath = new vscode.ThemeIcon('root-folder');
      return { item, children: kindRows(own, folder.root, tokensOf) };
    });
  }

  private factsOf({ workspace, script: listed }: ScriptRef): AgentFacts | undefined {
    const script = workspace.known(listed);
    if (this.agentFactsOf && !this.facts.has(script)) this.facts.set(script, this.agentFactsOf(script));
    return this.facts.get(script);
  }
}

function groupItem(label: string, id: string): vscode.TreeItem {
  return { label, id, collapsibleState: vscode.TreeItemCollapsibleState.Expanded };
}

function kindRows(scripts: ScriptRef[], parentId: string, tokensOf: (ref: ScriptRef) => number): Row[] {
  return KINDS.flatMap(({ name, editor }) => {
    const children = scripts.filter(({ script }) => script.kind === name);
    const tokens = children.reduce((sum, ref) => sum + tokensOf(ref), 0);
    const item = {
      ...groupItem(localized(editor.title), `${parentId}#${name}`),
      description: [children.length, ...(tokens > 0 ? [tokensText(tokens)] : [])].join(' · '),
    };
    return children.length > 0 ? [{ item, children }] : [];
  });
}

function detailRows({ workspace, script }: ScriptRef): Row[] {
  const items: vscode.TreeItem[] = workspace.packagesOf(script).map(({ name, range, version }) => ({
    label: name,
    description: version ?? vscode.l10n.t('{0}, installed on first run', range),
    tooltip: `${name}@${range}`,
    iconPath: new vscode.ThemeIcon('package'),
  }));
  const manual = manualOf(script);
  if (manual) {
    const label = vscode.l10n.t('Manual');
    const command = { command: 'toolcrib.openManual', title: label, arguments: [{ script }] };
    items.unshift({
      label,
      description: path.basename(manual),
      iconPath: new vscode.ThemeIcon('book'),
      command,
    });
  }
  return items.map((item) => ({ item }));
}
