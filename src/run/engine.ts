import type { Catalog } from '../catalog/catalog';
import type { Installer } from '../packages/installer';
import { Launcher } from '../sandbox/launcher';
import type { Store } from '../store/store';
import { Runner, type RunnerParts } from './runner';

/** A folder's parts, with those that start guests. Scripts, SQL and sessions all run on it. */
export class Engine {
  readonly root: string;
  readonly store: Store;
  readonly catalog: Catalog;
  readonly installer: Installer;
  readonly launcher = new Launcher();
  readonly runner: Runner;

  constructor(parts: Omit<RunnerParts, 'launcher'>) {
    this.root = parts.root;
    this.store = parts.store;
    this.catalog = parts.catalog;
    this.installer = parts.installer;
    this.runner = new Runner({ ...parts, launcher: this.launcher });
  }

  /** Ends every child. `leaving` is what must finish while the launcher still stands. */
  async dispose(leaving?: Promise<void>): Promise<void> {
    await Promise.all([leaving, this.runner.dispose()]);
    await this.launcher.dispose();
    await this.installer.dispose();
  }
}
