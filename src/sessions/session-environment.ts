import os from 'node:os';
import { isRecord } from '../base/json';
import { LIMITS } from '../base/limits';
import { isInside } from '../base/paths';
import { hostGrantFor } from '../sandbox/network/host-grants';
import type { Policy } from '../sandbox/policy';
import { foldersOnPath } from '../sandbox/system-paths';
import { shippedFile } from '../shipped';
import type { SessionFolder } from './folders';
import type { Parts } from './parts';

const WORKSPACE = '/workspace';

/** Where the machine's own /workspace holds what a sandbox needs, that would be mounted among the session's files. */
function isNameFree({ root, store }: Parts): boolean {
  const needed = [root, store.home, shippedFile(), process.execPath, os.tmpdir(), ...foldersOnPath()];
  return !needed.some((file) => isInside(file, WORKSPACE));
}

/** What all the sandboxes and tools of one session share: its folder and its network. */
export class SessionEnvironment {
  /** The session's working folder, as its programs see it. */
  readonly workspace: string;
  readonly policy: Pick<Policy, 'cwd' | 'mounts' | 'ownWrite'>;

  constructor(
    readonly folder: SessionFolder,
    readonly net: readonly string[],
    canMount: boolean,
    parts: Parts,
  ) {
    const isMounted = canMount && isNameFree(parts);
    this.workspace = isMounted ? WORKSPACE : folder.workspace;
    this.policy = isMounted
      ? { cwd: WORKSPACE, mounts: [{ source: folder.workspace, target: WORKSPACE }] }
      : { cwd: folder.workspace, ownWrite: [folder.workspace], mounts: canMount ? [] : undefined };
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
