import os from 'node:os';
import { isRecord } from '../base/json';
import { LIMITS } from '../base/limits';
import { isInside } from '../base/paths';
import type { Engine } from '../run/engine';
import type { ConfinedProcess } from '../sandbox/confined-process';
import { hostGrantFor } from '../sandbox/network/host-grants';
import type { Policy } from '../sandbox/policy';
import { foldersOnPath } from '../sandbox/system-paths';
import { shippedFile } from '../shipped';
import type { SessionFolder } from './folders';

const WORKSPACE = '/workspace';

/** The workspace's engine. Sessions without a workspace have no catalog. */
export type SessionEngine = Omit<Engine, 'catalog' | 'dispose'> & Partial<Pick<Engine, 'catalog'>>;

/** False where a sandbox needs files from this machine's own /workspace: they would show among the session's. */
function canUseMountPoint({ root, store }: SessionEngine): boolean {
  const needed = [root, store.home, shippedFile(), process.execPath, os.tmpdir(), ...foldersOnPath()];
  return !needed.some((file) => isInside(file, WORKSPACE));
}

/** What all the sandboxes and tools of one session share: its folder, its network and the engine. */
export class SessionEnvironment {
  /** The session's working folder, as its programs see it. */
  readonly workspace: string;
  readonly policy: Pick<Policy, 'cwd' | 'mounts' | 'ownWrite'>;

  constructor(
    readonly folder: SessionFolder,
    readonly net: readonly string[],
    canMount: boolean,
    readonly engine: SessionEngine,
  ) {
    const isMounted = canMount && canUseMountPoint(engine);
    this.workspace = isMounted ? WORKSPACE : folder.workspace;
    this.policy = isMounted
      ? { cwd: WORKSPACE, mounts: [{ source: folder.workspace, target: WORKSPACE }] }
      : { cwd: folder.workspace, ownWrite: [folder.workspace], mounts: canMount ? [] : undefined };
  }

  /** The session's confined processes: those of its sandboxes, and those that run the workspace's tools for it. */
  get processes(): ConfinedProcess[] {
    const { workspace } = this.folder;
    return this.engine.launcher.processes.filter(
      ({ spec: { policy } }) =>
        policy.cwd === workspace || policy.mounts?.some(({ source }) => source === workspace),
    );
  }

  /** Where the folder is not mounted, turns each text in `value` that is a path in /workspace into the real one. */
  withRealPaths(value: unknown, depth = 0): unknown {
    if (this.workspace === WORKSPACE || depth > LIMITS.valueDepth) return value;
    if (typeof value === 'string') return value.replace(/^\/workspace(?=$|\/[^\n]*$)/, () => this.workspace);
    if (Array.isArray(value)) return value.map((item) => this.withRealPaths(item, depth + 1));
    if (!isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, this.withRealPaths(item, depth + 1)]),
    );
  }

  /** How to let sessions reach an address that was refused. */
  adviceFor(address: string): string {
    const grant = hostGrantFor(address);
    return `Whoever starts the session chooses its network: allow: { net: ['${grant}'] } in code, or --allow-net '${grant}'.`;
  }
}
