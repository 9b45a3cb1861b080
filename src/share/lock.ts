import { cancelled, ToolcribError } from '../base/errors';
import type { Observer } from '../model/outcome';
import { scriptId } from '../model/script';
import { declarationOf, type Declaration } from '../packages/installer';
import { keyOf, rangesOf, withoutPeers } from '../packages/lock/graph';
import { LOCK_NAME, lockText, NewerLockError, type LockEntry } from '../packages/lock/workspace-lock';
import type { Dependencies } from '../packages/record';
import type { Engine } from '../run/engine';
import { causeOfWriteFault, replaceFile } from '../store/disk';

export interface LockResult {
  file: string;
  /** Whether the file was written, or with `check` would have to be. */
  changed: boolean;
  /** The scripts whose entries were missing, outdated or left over. */
  stale: string[];
  /** Every locked `name@version`. */
  packages: string[];
}

interface Need {
  declaration: Declaration;
  names: Set<string>;
}

/** Each distinct list of dependencies in the workspace, and the files that have it. */
async function needsOf(engine: Engine, observer: Observer, old: LockEntry[]): Promise<Map<string, Need>> {
  const { catalog, runner, installer, root } = engine;
  const needs = new Map<string, Need>();
  for (const script of await catalog.list()) {
    if (observer.signal?.aborted) throw cancelled();
    const name = installer.lockIn(root).nameOf(script.file);
    if (name === undefined) continue;
    let dependencies: Dependencies;
    if (script.error) {
      const message = `${name} keeps what was locked for it, as it cannot run: ${script.error.message}`;
      observer.onLog?.({ level: 'warn', message });
      const entry = old.find((one) => one.for.includes(name));
      dependencies = entry ? rangesOf(entry) : {};
    } else {
      dependencies = await runner.dependenciesOf(await catalog.resolve(scriptId(script)), observer);
    }
    if (Object.keys(dependencies).length === 0) continue;
    const declaration = { ...declarationOf(script), dependencies };
    const need = needs.get(keyOf(dependencies)) ?? { declaration, names: new Set() };
    needs.set(keyOf(dependencies), need);
    need.names.add(name);
  }
  return needs;
}

function staleNames(needs: Map<string, Need>, old: LockEntry[]): string[] {
  const wanted = new Map(
    [...needs].flatMap(([key, { names }]) => [...names].map((name) => [name + key, name])),
  );
  const locked = new Map(
    old.flatMap((entry) => entry.for.map((name) => [name + keyOf(rangesOf(entry)), name])),
  );
  const differing = [...wanted, ...locked].filter(([pair]) => !wanted.has(pair) || !locked.has(pair));
  return [...new Set(differing.map(([, name]) => name))].sort();
}

function packagesIn(entries: LockEntry[]): string[] {
  return [...new Set(entries.flatMap(({ packages }) => Object.keys(packages).map(withoutPeers)))].sort();
}

/** Writes the workspace's toolcrib.lock, or with `check` only compares it, which asks no registry. */
export async function lockWorkspace(
  engine: Engine,
  { update = false, check = false, ...observer }: Observer & { update?: boolean; check?: boolean } = {},
): Promise<LockResult> {
  const { installer, root } = engine;
  const lock = installer.lockIn(root);
  let old: LockEntry[] | undefined;
  try {
    old = lock.entries();
  } catch (error) {
    if (!update || error instanceof NewerLockError) throw error;
  }
  const needs = await needsOf(engine, observer, old ?? []);
  const stale = staleNames(needs, old ?? []);
  if (check) return { file: LOCK_NAME, changed: stale.length > 0, stale, packages: packagesIn(old ?? []) };

  const entries: LockEntry[] = [];
  for (const { declaration, names } of needs.values()) {
    const graph = await installer.resolve({ ...declaration, workspace: root }, { ...observer, update });
    entries.push({ for: [...names].sort(), dependencies: graph.dependencies, packages: graph.packages });
  }
  entries.sort((a, b) => (a.for.join() < b.for.join() ? -1 : 1));
  const changed = !old || lockText(old) !== lockText(entries);
  if (changed) {
    await replaceFile(lock.file, lockText(entries)).catch((error: unknown) => {
      throw new ToolcribError('INSTALL_FAILED', `Cannot write ${lock.file}: ${causeOfWriteFault(error)}.`, {
        hint: 'Correct that, and lock again.',
      });
    });
  }
  return { file: LOCK_NAME, changed, stale, packages: packagesIn(entries) };
}
