import * as vscode from 'vscode';
import { hasSourceExtension } from '../../../base/source-files';
import type { Catalog } from '../../../catalog/catalog';
import { isInsideAny } from '../../../base/paths';
import { realPathOf } from './documents';

const BATCH_MS = 200;
const NEVER_SCRIPTS = /[\\/](node_modules|\.git)([\\/]|$)/;

/** Keeps a catalog in step with the disk and with unsaved edits. Only views depend on it; calls never do. */
export class CatalogWatcher implements vscode.Disposable {
  private readonly listeners: vscode.Disposable[];
  private readonly changedFiles = new Set<string>();
  private needsWalk = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly catalog: Catalog,
    folders: vscode.Uri[],
    private readonly onError: (thrown: unknown) => void,
  ) {
    const realFolders = folders.map(realPathOf);
    const edited = ({ uri }: vscode.TextDocument) => {
      if (uri.scheme !== 'file' || !hasSourceExtension(uri.path)) return;
      if (isInsideAny(realPathOf(uri), realFolders)) this.schedule(uri, false);
    };
    this.listeners = [
      ...folders.map((folder) => this.watch(folder)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => edited(document)),
      vscode.workspace.onDidCloseTextDocument(edited),
    ];
  }

  private watch(folder: vscode.Uri): vscode.Disposable {
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, '**'));
    // Creating or deleting a folder gives one event, and none for the files in it.
    watcher.onDidCreate((uri) => this.schedule(uri, true));
    watcher.onDidDelete((uri) => this.schedule(uri, true));
    watcher.onDidChange((uri) => this.schedule(uri, uri.path.endsWith('/.gitignore')));
    return watcher;
  }

  private schedule(uri: vscode.Uri, mayAffectOthers: boolean): void {
    if (NEVER_SCRIPTS.test(uri.path)) return;
    if (mayAffectOthers) this.needsWalk = true;
    else if (hasSourceExtension(uri.path)) this.changedFiles.add(realPathOf(uri));
    else return;
    this.timer ??= setTimeout(() => void this.flush(), BATCH_MS);
  }

  /** One at a time: what changes meanwhile waits for the next. */
  private async flush(): Promise<void> {
    const [files, walk] = [[...this.changedFiles], this.needsWalk];
    this.changedFiles.clear();
    this.needsWalk = false;
    await (walk ? this.catalog.list() : Promise.all(files.map((file) => this.catalog.refresh(file)))).catch(
      this.onError,
    );
    const hasPendingChanges = this.needsWalk || this.changedFiles.size > 0;
    this.timer = hasPendingChanges ? setTimeout(() => void this.flush(), BATCH_MS) : undefined;
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.changedFiles.clear();
    this.needsWalk = false;
    for (const listener of this.listeners) listener.dispose();
  }
}
