import * as vscode from 'vscode';

import { scriptId } from '../../../model/script';
import { globOf, IMPORTABLE_EXTENSIONS } from '../../../base/source-files';
import { Batcher } from '../services/batcher';
import { realPathOf } from '../services/documents';
import type { Services } from '../services/services';
import type { CaseTree, Suite } from './case-tree';

const QUIET_MS = 200;

/** Whether a change to one of the files can change what the suite gives. */
async function isAffected({ workspaces }: Services, suite: Suite, changed: string[]): Promise<boolean> {
  if (changed.includes(suite.file)) return true;
  const { importedFiles } = await import('../../../modules/imported-files');
  for (const script of suite.scripts) {
    const imported = await importedFiles(workspaces.forFile(script.file), scriptId(script)).catch(() => []);
    if ([script.file, ...imported].some((file) => changed.includes(file))) return true;
  }
  return false;
}

/** Until the token is cancelled, calls `run` with the case files whose cases, script or imports were saved. */
export function runOnChange(
  services: Services,
  tree: CaseTree,
  token: vscode.CancellationToken,
  run: (files: Set<string>) => Promise<unknown>,
): void {
  const changed = new Set<string>();
  const batcher = services.own(
    new Batcher(QUIET_MS, () => flush().catch((thrown) => services.errors.record(thrown))),
  );

  async function flush(): Promise<void> {
    const files = [...changed];
    changed.clear();
    await tree.refresh();
    const affected = new Set<string>();
    for (const suite of tree.suites.values()) {
      if (await isAffected(services, suite, files)) affected.add(suite.file);
    }
    if (!token.isCancellationRequested) await run(affected);
  }

  const watcher = services.own(vscode.workspace.createFileSystemWatcher(globOf(IMPORTABLE_EXTENSIONS)));
  for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) {
    event((uri) => {
      changed.add(realPathOf(uri));
      batcher.schedule();
    });
  }
  token.onCancellationRequested(() => vscode.Disposable.from(watcher, batcher).dispose());
}
