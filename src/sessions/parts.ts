import path from 'node:path';
import { Catalog } from '../catalog/catalog';
import { isFolder } from '../catalog/discovery';
import { Installer } from '../packages/installer';
import { ToolcribError } from '../protocol/errors';
import { Runner } from '../run/runner';
import { Launcher } from '../sandbox/launcher';
import { realPathToBe } from '../store/real-path';
import { resolveHome } from '../store/home';
import { Store } from '../store/store';

/** What sessions need of a workspace. A `Workspace` has all of it. */
export interface WorkspaceParts {
  readonly root: string;
  readonly store: Store;
  readonly catalog: Catalog;
  readonly launcher: Launcher;
  readonly installer: Installer;
  readonly runner: Runner;
}

export interface Parts extends Omit<WorkspaceParts, 'catalog'> {
  /** Undefined where the sessions have no workspace. */
  readonly catalog: Catalog | undefined;
  close(): Promise<void>;
}

/** Borrows the parts of an open workspace, or makes them for a folder. */
export function partsFor(workspace: string | WorkspaceParts | undefined, home: string | undefined): Parts {
  if (typeof workspace === 'object') {
    const { root, store, catalog, launcher, installer, runner } = workspace;
    return { root, store, catalog, launcher, installer, runner, close: () => Promise.resolve() };
  }
  const store = new Store(resolveHome(home));
  const root = workspace === undefined ? store.home : realPathToBe(path.resolve(workspace));
  if (workspace !== undefined && !isFolder(root)) {
    throw new ToolcribError('NOT_FOUND', `There is no folder ${root}.`, {
      hint: 'Name the folder that holds your scripts, or leave the workspace out.',
    });
  }
  const catalog = new Catalog({ root, cacheFolder: store.cacheFolder });
  const launcher = new Launcher();
  const installer = new Installer(store);
  const runner = new Runner({ root, catalog, store, installer, launcher, keepWarm: false });
  const close = async () => {
    await runner.dispose();
    await launcher.dispose();
    await installer.dispose();
  };
  return {
    root,
    store,
    launcher,
    installer,
    runner,
    close,
    catalog: workspace === undefined ? undefined : catalog,
  };
}
