import * as vscode from 'vscode';
import type { Workspace } from '../../../workspace';
import { chooseWorkspace } from '../services/choose-workspace';
import { notify } from '../services/notify';
import { logWriter, withProgress } from '../services/progress';
import type { Services } from '../services/services';

/** Handing tools to other people. */
export function activate(services: Services): void {
  services.command('toolcrib.lock', async (given?: unknown) => {
    if (!services.trust.check()) return;
    // The lock is made from the files on disk, and a quick fix comes from text that may not be saved yet.
    if (given instanceof vscode.Uri) await vscode.workspace.save(given);
    const workspace = await chooseWorkspace(services.workspaces, given);
    if (workspace) await lock(services, workspace);
  });
  services.command('toolcrib.packTools', async (given?: unknown) => {
    const workspace = services.trust.check() && (await chooseWorkspace(services.workspaces, given));
    if (workspace) await (await import('./pack-tools')).askAndPack(services, workspace);
  });
}

async function lock({ log }: Services, workspace: Workspace): Promise<void> {
  const { lockWorkspace } = await import('../../../share/lock');
  const { changed, file } = await withProgress(vscode.l10n.t('Locking packages'), async (observer) =>
    lockWorkspace(await workspace.engine(), { ...observer, onLog: logWriter(log, 'lock') }),
  );
  void notify(
    'info',
    changed ? vscode.l10n.t('Wrote {0}. Commit it.', file) : vscode.l10n.t('{0} is up to date.', file),
  );
}
