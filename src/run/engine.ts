import { Launcher } from '../sandbox/launcher';
import type { RunParts } from './call';
import { Runner } from './runner';

/** A folder's parts, with those that start guests. Scripts, SQL and sessions all run on it. */
export interface Engine extends RunParts {
  runner: Runner;
  /** Ends every child. `leaving` is what must finish while the launcher still stands. */
  dispose(leaving?: Promise<void>): Promise<void>;
}

export function createEngine(given: Omit<RunParts, 'launcher'>): Engine {
  const parts = { ...given, launcher: new Launcher(given.store.home, given.proxyOf) };
  const runner = new Runner(parts);
  async function dispose(leaving?: Promise<void>): Promise<void> {
    runner.servers.dispose();
    await Promise.all([leaving, runner.children.dispose()]);
    await parts.launcher.dispose();
    await parts.installer.dispose();
  }
  return { ...parts, runner, dispose };
}
