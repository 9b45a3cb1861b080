import path from 'node:path';
import { installFailed, ToolcribError, tryOr } from '../../base/errors';
import { fieldsOf } from '../../base/json';
import { MIB } from '../../base/limits';
import { isInside } from '../../base/paths';
import { decodeSource } from '../../base/text';
import { CONFIG_FILE } from '../../model/server';
import { FileSnapshot } from '../../store/file-snapshot';
import { isStringList } from '../../store/formats';
import type { Dependencies } from '../record';
import { graphProblem, hashOfGraph, keyOf, peersOf, rangesOf, type PackageGraph } from './graph';

export const LOCK_NAME = 'toolcrib.lock';
const VERSION = 1;
const MAX_MIB = 32;
const WRITE_AGAIN = 'Restore it from git, or write it afresh with `toolcrib lock --update`.';

/** Scripts that need the same packages at the same ranges share one entry. */
export interface LockEntry extends PackageGraph {
  /** Their files, from the workspace's root and with forward slashes. A server is `toolcrib.json#NAME`. */
  for: string[];
}

/** What a lockfile says about one install. */
export interface Locked {
  /** The versions to install, or else to keep where they still fit. */
  graph?: PackageGraph;
  /** Set where `graph` is for exactly these dependencies. */
  hash?: string;
}

/** Whose packages they are: a script's file, or the name of a server. */
interface Owner {
  key: string;
  serverName?: string;
}

export class NewerLockError extends ToolcribError {}

export const lockText = (entries: LockEntry[]): string =>
  `${JSON.stringify({ version: VERSION, entries }, null, 2)}\n`;

/** As the file lists them. An entry that no script needs is left out. */
export const inOrder = (entries: LockEntry[]): LockEntry[] =>
  entries
    .filter((entry) => entry.for.length > 0)
    .map((entry) => ({ ...entry, for: [...new Set(entry.for)].sort() }))
    .sort((a, b) => (a.for.join() < b.for.join() ? -1 : 1));

function parse({ bytes, stats }: FileSnapshot): LockEntry[] {
  const damaged = (cause: string) => installFailed(`Cannot use ${LOCK_NAME}: ${cause}.`, WRITE_AGAIN);
  if (!bytes) throw damaged(stats!.size > MAX_MIB * MIB ? `it is over ${MAX_MIB} MiB` : 'it cannot be read');
  const text = decodeSource(bytes);
  const data: unknown = tryOr(() => JSON.parse(text), undefined);
  if (data === undefined) throw damaged(/^<{7} /m.test(text) ? 'it has a merge conflict' : 'it is not JSON');
  const { version, entries } = fieldsOf(data);
  if (typeof version === 'number' && version > VERSION) {
    const message = `Cannot use ${LOCK_NAME}: a newer Toolcrib wrote it.`;
    throw new NewerLockError('INSTALL_FAILED', message, { hint: 'Update Toolcrib.' });
  }
  if (version !== VERSION || !Array.isArray(entries)) throw damaged('it lacks "version" or "entries"');
  for (const entry of entries) {
    const problem = isStringList(fieldsOf(entry).for) ? graphProblem(entry) : 'an entry lacks "for"';
    if (problem) throw damaged(problem);
  }
  return entries as LockEntry[];
}

interface Reading {
  snapshot: FileSnapshot;
  entries?: LockEntry[];
  error?: ToolcribError;
  byDependencies: Map<string, Locked>;
}

/** A workspace's toolcrib.lock, as it is on disk now. */
export class WorkspaceLock {
  readonly file: string;
  private reading?: Reading;

  constructor(private readonly root: string) {
    this.file = path.join(root, LOCK_NAME);
  }

  /** Undefined where there is no such file. Throws where it cannot be used. */
  entries(): LockEntry[] | undefined {
    return this.read().entries;
  }

  /** How `for` names a script or a server. Undefined outside the workspace. */
  nameOf({ key, serverName }: Owner): string | undefined {
    if (serverName !== undefined) return `${CONFIG_FILE}#${serverName}`;
    if (!path.isAbsolute(key) || !isInside(key, this.root)) return undefined;
    return path.relative(this.root, key).split(path.sep).join('/');
  }

  /** Undefined where there is no lockfile, or it has no say about this script. */
  lookUp(owner: Owner & { dependencies: Dependencies }): Locked | undefined {
    const { dependencies } = owner;
    const { entries, byDependencies } = this.read();
    if (!entries) return undefined;
    const exact = byDependencies.get(keyOf(dependencies));
    const name = exact ? undefined : this.nameOf(owner);
    if (name === undefined) return exact;
    const shared = (entry: LockEntry) => Object.keys(dependencies).filter((one) => one in entry.dependencies);
    const [nearest] = entries.toSorted((a, b) => shared(b).length - shared(a).length);
    const own = entries.find((entry) => entry.for.includes(name));
    return { graph: own ?? (nearest && shared(nearest).length > 0 ? nearest : undefined) };
  }

  /** The packages that are locked for a script. Undefined where no lockfile has a say about it. */
  rangesFor(owner: Owner): Dependencies | undefined {
    const [entries, name] = [this.entries(), this.nameOf(owner)];
    if (!entries || name === undefined) return undefined;
    const entry = entries.find((one) => one.for.includes(name));
    return entry ? rangesOf(entry) : {};
  }

  /** The peers of the packages that are locked for a script. */
  peersFor(owner: Owner): string[] {
    const name = this.nameOf(owner);
    const entry = this.entries()?.find((one) => name !== undefined && one.for.includes(name));
    return entry ? Object.keys(entry.dependencies).flatMap((direct) => peersOf(direct, entry)) : [];
  }

  /** The file's text after a script or a folder has moved. Undefined where that is the same, or it cannot be used. */
  textAfterMove(from: string, to: string): string | undefined {
    const entries = tryOr(() => this.entries(), undefined) ?? [];
    const isMoved = (name: string) => isInside(path.join(this.root, name), from);
    if (!entries.some((entry) => entry.for.some(isMoved))) return undefined;
    const renamed = (name: string) =>
      isMoved(name)
        ? (this.nameOf({ key: path.join(to, path.relative(from, path.join(this.root, name))) }) ?? [])
        : name;
    return lockText(inOrder(entries.map((entry) => ({ ...entry, for: entry.for.flatMap(renamed) }))));
  }

  private read(): Reading {
    if (!this.reading?.snapshot.isCurrent()) {
      const snapshot = new FileSnapshot(this.file, MAX_MIB * MIB);
      const reading: Reading = (this.reading = { snapshot, byDependencies: new Map() });
      try {
        reading.entries = snapshot.stats && parse(snapshot);
      } catch (error) {
        reading.error = ToolcribError.from(error);
      }
      for (const graph of reading.entries ?? [])
        reading.byDependencies.set(keyOf(rangesOf(graph)), { graph, hash: hashOfGraph(graph) });
    }
    if (this.reading.error) throw this.reading.error;
    return this.reading;
  }
}
