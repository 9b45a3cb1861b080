import type { Catalog } from '../catalog/catalog';
import type { Runner } from '../run/runner';
import type { Launcher } from '../sandbox/launcher';
import type { Store } from '../store/store';

/** What the workspace lends to SQL. */
export interface SqlParts {
  root: string;
  catalog: Catalog;
  store: Store;
  launcher: Launcher;
  runner: Runner;
}
