import * as vscode from 'vscode';
import { hasSourceExtension } from '../../../base/source-files';
import type { Catalog } from '../../../catalog/catalog';
import { isInsideAny } from '../../../base/paths';
import { CONFIG_FILE } from '../../../model/server';
import { Batcher } from './batcher';
import { realPathOf } from './documents';

const BATCH_MS = 200;
const NEVER_SCRIPTS = /[\\/](node_modules|\.git)([\\/]|$)/;

/** Keeps a catalog in step with the disk and with unsaved edits. Only views depend on it; calls never do. */
export function watchCatalog(
  catalog: Catalog,
  folders: vscode.Uri[],
  onError: (thrown: unknown) => void,
): vscode.Disposable {
  const realFolders = folders.map(realPathOf);
  const changedFiles = new Set<string>();
  let needsWalk = false;
  const batcher = new Batcher(BATCH_MS, () => flush().catch(onError));

  async function flush(): Promise<unknown> {
    const [files, walk] = [[...changedFiles], needsWalk];
    changedFiles.clear();
    needsWalk = false;
    return walk ? catalog.list() : Promise.all(files.map((file) => catalog.refresh(file)));
  }

  function schedule(uri: vscode.Uri, mayAffectOthers: boolean): void {
    // Only below the folder, which may itself lie in a node_modules.
    const top = folders.find((folder) => uri.path.startsWith(folder.path));
    if (NEVER_SCRIPTS.test(uri.path.slice(top?.path.length))) return;
    if (mayAffectOthers) needsWalk = true;
    else if (hasSourceExtension(uri.path)) changedFiles.add(realPathOf(uri));
    else return;
    batcher.schedule();
  }

  function edited({ uri }: vscode.TextDocument): void {
    if (uri.scheme !== 'file' || !hasSourceExtension(uri.path)) return;
    if (isInsideAny(realPathOf(uri), realFolders)) schedule(uri, false);
  }

  const watchers = folders.map((folder) => {
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, '**'));
    // Creating or deleting a folder gives one event, and none for the files in it.
    watcher.onDidCreate((uri) => schedule(uri, true));
    watcher.onDidDelete((uri) => schedule(uri, true));
    watcher.onDidChange((uri) =>
      schedule(uri, uri.path.endsWith('/.gitignore') || uri.path.endsWith(`/${CONFIG_FILE}`)),
    );
    return watcher;
  });
  return vscode.Disposable.from(
    batcher,
    ...watchers,
    vscode.workspace.onDidChangeTextDocument(({ document }) => edited(document)),
    vscode.workspace.onDidCloseTextDocument(edited),
  );
}
