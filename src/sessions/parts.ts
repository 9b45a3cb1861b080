import path from 'node:path';
import { Catalog } from '../catalog/catalog';
import { isFolder } from '../catalog/discovery';
import { Installer } from '../packages/installer';
import { ToolcribError } from '../base/errors';
import { Engine } from '../run/engine';
import { realPathToBe } from '../base/real-path';
import { resolveHome } from '../store/home';
import { Store } from '../store/store';

export interface Parts extends Omit<Engine, 'catalog' | 'dispose'> {
  /** Undefined where the sessions have no workspace. */
  readonly catalog: Catalog | undefined;
  close(): Promise<void>;
}

/** Borrows the engine of an open workspace, or makes one for a folder. */
export function partsFor(workspace: string | Engine | undefined, home: string | undefined): Parts {
  if (typeof workspace === 'object') return { ...workspace, close: () => Promise.resolve() };
  const store = new Store(resolveHome(home));
  const root = workspace === undefined ? store.home : realPathToBe(path.resolve(workspace));
  if (workspace !== undefined && !isFolder(root)) {
    throw new ToolcribError('NOT_FOUND', `There is no folder ${root}.`, {
      hint: 'Name the folder that holds your scripts, or leave the workspace out.',
    });
  }
  const catalog = new Catalog({ root, cacheFolder: store.cacheFolder });
  const engine = new Engine({ root, catalog, store, installer: new Installer(store), keepWarm: false });
  return { ...engine, catalog: workspace === undefined ? undefined : catalog, close: () => engine.dispose() };
}
