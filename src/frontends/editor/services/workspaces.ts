import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { isInside } from '../../../base/paths';
import { scriptId, stateKeyOf, type Script } from '../../../model/script';
import { Workspace } from '../../../workspace';
import { watchCatalog } from './catalog-watcher';
import { dirtyDocumentOf, realPathOf } from './documents';
import { editorProxy } from './proxy';
import type { ErrorDisplay } from './errors';
import type { Secrets } from './secrets';
import { logsCalls, poolMiB, TOOL_FOLDERS_SETTING, toolFolders } from './settings';

/** A script, and the workspace that runs it. */
export interface ScriptRef {
  workspace: Workspace;
  script: Script;
}

interface OpenFolder {
  owned: vscode.Disposable;
  workspace: Workspace;
  name: string;
  firstListing: Promise<unknown>;
  followToolFolders(): void;
}

/** One core Workspace for each folder of the window, each with a catalog that is kept current. */
export class Workspaces implements vscode.Disposable {
  private readonly open = new Map<string, OpenFolder>();
  /** For files that lie in no open folder. These are neither listed nor watched. */
  private readonly loose = new Map<string, Workspace>();
  private readonly foldersChanged = new vscode.EventEmitter<void>();
  private readonly described = new vscode.EventEmitter<void>();
  private readonly scriptsChanged = new vscode.EventEmitter<void>();
  private readonly listeners: vscode.Disposable[];

  /** `all()` has changed. A Workspace that left it is closed. */
  readonly onDidChange = this.foldersChanged.event;
  /** `scripts()` may have changed, by an edit, on disk or with the folders. */
  readonly onDidChangeScripts = this.scriptsChanged.event;
  /** A guest has told a script's computed metadata. */
  readonly onDidDescribe = this.described.event;
  private readonly grantsChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeGrants = this.grantsChanged.event;

  constructor(
    private readonly secrets: Secrets,
    private readonly errors: ErrorDisplay,
  ) {
    this.listeners = [
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.followFolders()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (!event.affectsConfiguration(TOOL_FOLDERS_SETTING)) return;
        // Closing the workspaces would end their sessions and the calls under way.
        for (const folder of this.open.values()) folder.followToolFolders();
        this.followFolders();
      }),
    ];
    this.followFolders();
  }

  all(): Workspace[] {
    return [...this.open.values()].map(({ workspace }) => workspace);
  }

  nameOf(workspace: Workspace): string {
    const folder = [...this.open.values()].find((open) => open.workspace === workspace);
    return folder?.name ?? path.basename(workspace.root);
  }

  /** Settles once every folder has been searched for scripts. */
  async listed(): Promise<void> {
    await Promise.all([...this.open.values()].map(({ firstListing }) => firstListing));
  }

  /** Every known script once, though tool folders and nested folders show it to several workspaces. */
  scripts(): ScriptRef[] {
    const byId = new Map<string, ScriptRef>();
    for (const workspace of this.all()) {
      for (const script of workspace.catalog.current()) {
        if (byId.has(scriptId(script)) && this.containing(script.file) !== workspace) continue;
        byId.set(scriptId(script), { workspace, script });
      }
    }
    return [...byId.values()];
  }

  /** The workspace for any file: the folder that holds or lists it, else one at the file's own folder. */
  forFile(file: string): Workspace {
    const lists = ({ catalog }: Workspace) => catalog.current().some((script) => script.file === file);
    const known = this.containing(file) ?? this.all().find(lists);
    if (known) return known;
    const root = path.dirname(file);
    const workspace = this.loose.get(root) ?? this.create(root);
    this.loose.set(root, workspace);
    return workspace;
  }

  private containing(file: string): Workspace | undefined {
    const holders = this.all().filter(({ root }) => isInside(file, root));
    return holders.sort((a, b) => b.root.length - a.root.length)[0];
  }

  private followFolders(): void {
    const folders = wantedFolders();
    this.closeAllBut(folders.map(({ uri }) => uri.fsPath));
    for (const { uri, name } of folders) {
      try {
        if (!this.open.has(uri.fsPath)) this.open.set(uri.fsPath, this.openFolder(uri, name));
      } catch (thrown) {
        void this.errors.show(thrown, { subject: name });
      }
    }
    this.foldersChanged.fire();
    this.scriptsChanged.fire();
  }

  private openFolder(uri: vscode.Uri, name: string): OpenFolder {
    const record = (thrown: unknown) => this.errors.record(thrown);
    const workspace = this.create(realPathOf(uri));
    const watch = () => watchCatalog(workspace.catalog, [uri, ...existingToolFolders()], record);
    let watcher = watch();
    const listener = workspace.catalog.onDidChange(() => this.scriptsChanged.fire());
    const answers = workspace.descriptions.onDidChange(() => this.described.fire());
    const owned = vscode.Disposable.from({ dispose: () => void watcher.dispose() }, listener, answers, {
      dispose: () => workspace.close().catch(record),
    });
    return {
      workspace,
      name,
      owned,
      firstListing: workspace.catalog.list().catch(record),
      followToolFolders() {
        watcher.dispose();
        watcher = watch();
        const paths = existingToolFolders().map(({ fsPath }) => fsPath);
        this.firstListing = workspace.catalog.setToolFolders(paths).catch(record);
      },
    };
  }

  private create(root: string): Workspace {
    return new Workspace({
      root,
      toolFolders: existingToolFolders().map(({ fsPath }) => fsPath),
      unsavedText: (file) => dirtyDocumentOf(file)?.getText(),
      onGrants: () => this.grantsChanged.fire(),
      secretsOf: (script) => this.secrets.of(stateKeyOf(script)),
      logsCalls,
      poolMiB: poolMiB(),
      proxyOf: editorProxy,
      onWarning: (message) => this.errors.record(message),
    });
  }

  private closeAllBut(kept: string[]): void {
    for (const [key, folder] of this.open) {
      if (kept.includes(key)) continue;
      this.open.delete(key);
      folder.owned.dispose();
    }
  }

  dispose(): void {
    this.closeAllBut([]);
    for (const workspace of this.loose.values())
      workspace.close().catch((thrown) => this.errors.record(thrown));
    for (const owned of [...this.listeners, this.foldersChanged, this.scriptsChanged, this.described])
      owned.dispose();
  }
}

function existingToolFolders(): vscode.Uri[] {
  return toolFolders()
    .filter((folder) => fs.existsSync(folder))
    .map((folder) => vscode.Uri.file(folder));
}

/** An empty window still has the user's own tools. */
function wantedFolders(): { uri: vscode.Uri; name: string }[] {
  const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
  if (folders.length > 0) return folders;
  return existingToolFolders()
    .slice(0, 1)
    .map((uri) => ({ uri, name: path.basename(uri.fsPath) }));
}
