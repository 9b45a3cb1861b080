import path from 'node:path';
import { cancelled, ToolcribError } from '../base/errors';
import { LIMITS } from '../base/limits';
import { isInside } from '../base/paths';
import { realPathOf } from '../base/real-path';
import { decodeSource } from '../base/text';
import type { Resolved } from '../catalog/catalog';
import { FORMATS } from '../formats';
import { questionsAbout } from '../formats/read';
import { isSourceFile } from '../formats/recognise';
import type { Observer } from '../model/outcome';
import { scriptId } from '../model/script';
import type { ModuleGraph } from '../modules/module-graph';
import { declarationOf, type Declaration, type ProjectInstall } from '../packages/installer';
import {
  keyOf,
  rangesOf,
  resolveWithPeers,
  withoutPeers,
  withProjectPeers,
  type PackageGraph,
  type RangeOf,
} from '../packages/lock/graph';
import {
  inOrder,
  LOCK_NAME,
  lockText,
  NewerLockError,
  type LockEntry,
} from '../packages/lock/workspace-lock';
import type { Engine } from '../run/engine';
import { causeOfWriteFault, replaceFile } from '../store/disk';
import { FileSnapshot } from '../store/file-snapshot';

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
  /** As `for` has it. */
  name: string;
  declaration: Declaration;
  rangeOf?: RangeOf;
  project?: ProjectInstall;
}

/** Files whose tools only a guest can find. One that is locked stays so, as a clone has not asked about it yet. */
function* unseenScripts({ catalog, root }: Engine, old: LockEntry[]): Generator<Resolved> {
  const wanted = new Map(catalog.filesToAsk().map(({ file, isWanted }) => [file, isWanted]));
  for (const name of old.flatMap((entry) => entry.for)) wanted.set(path.join(root, name), true);
  for (const [file, isWanted] of wanted) {
    if (!isInside(file, root) || !isSourceFile(file) || realPathOf(file) !== file) continue;
    if (catalog.servers.filter.excludes(file) || !catalog.mayHaveMore(file)) continue;
    const source = new FileSnapshot(file, LIMITS.sourceBytes);
    const text = source.bytes ? decodeSource(source.bytes) : '';
    if (!isWanted && !FORMATS.some(({ inquiry }) => inquiry?.isDue?.(text))) continue;
    const script = questionsAbout(file, text).find(({ error }) => !error);
    if (script) yield { script, source, folder: root };
  }
}

/** What each script and server of the workspace needs. */
async function needsOf(engine: Engine, observer: Observer, old: LockEntry[]): Promise<Need[]> {
  const { catalog, runner, installer, root } = engine;
  const needs: Need[] = [];
  const add = (name: string, declaration: Declaration, graph?: ModuleGraph) => {
    if (Object.keys(declaration.dependencies).length === 0) return;
    const rangeOf = graph?.peerRanges;
    const project = rangeOf && {
      sharedKey: Object.keys(graph.missing).length > 0 ? graph.manifest : undefined,
      versionOf: (one: string) => graph.versionOf(one),
    };
    needs.push({ name, declaration, rangeOf, project });
  };
  const scripts = [
    ...(await catalog.list()).filter(({ file }) => file !== catalog.servers.file),
    ...catalog.servers.all(),
  ];
  const done = new Set<string>();
  // The scripts of one file have the same packages, so one that can run speaks for all.
  for (const script of scripts.sort((a, b) => Number(!!a.error) - Number(!!b.error))) {
    if (observer.signal?.aborted) throw cancelled();
    const declaration = declarationOf(script);
    const name = installer.lockIn(root).nameOf(declaration);
    if (name === undefined || done.has(name)) continue;
    done.add(name);
    if (!script.error) {
      const program = await runner.read(await catalog.resolve(scriptId(script)), observer);
      add(name, { ...declaration, dependencies: program.script.dependencies }, program.graph);
      continue;
    }
    const message = `${name} keeps what was locked for it, as it cannot run: ${script.error.message}`;
    observer.onLog?.({ level: 'warn', message });
    for (const entry of old) {
      for (const kept of entry.for.filter((one) => one === name || one.startsWith(`${name}#`)))
        add(kept, { ...declaration, dependencies: rangesOf(entry) });
    }
  }
  for (const resolved of unseenScripts(engine, old)) {
    const declaration = declarationOf(resolved.script);
    const name = installer.lockIn(root).nameOf(declaration);
    if (name === undefined || done.has(name)) continue;
    done.add(name);
    const { script, graph } = await runner.read(resolved, observer);
    add(name, { ...declaration, dependencies: script.dependencies }, graph);
  }
  return needs;
}

function staleNames(
  needs: Need[],
  old: LockEntry[],
  lockedFor: (need: Need) => PackageGraph | undefined,
): string[] {
  const wanted = new Map(
    needs.map((need) => {
      const dependencies = withProjectPeers(need.declaration.dependencies, lockedFor(need), need.rangeOf);
      return [need.name + keyOf(dependencies), need.name];
    }),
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
  const lockedFor = ({ declaration }: Need) => old && lock.lookUp(declaration)?.graph;
  const stale = staleNames(needs, old ?? [], lockedFor);
  if (check) return { file: LOCK_NAME, changed: stale.length > 0, stale, packages: packagesIn(old ?? []) };

  const resolved = new Map<string, LockEntry>();
  for (const need of needs) {
    const { name, declaration, rangeOf, project } = need;
    const graph = await resolveWithPeers(
      declaration.dependencies,
      lockedFor(need),
      rangeOf,
      async (wanted) => {
        if (!resolved.has(keyOf(wanted))) {
          const request = { ...declaration, dependencies: wanted, workspace: root };
          const { dependencies, packages } = await installer.resolve(request, {
            ...observer,
            update,
            project,
          });
          resolved.set(keyOf(wanted), { for: [], dependencies, packages });
        }
        return resolved.get(keyOf(wanted))!;
      },
    );
    graph.for.push(name);
  }
  const entries = inOrder([...resolved.values()]);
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
