import satisfies from 'semver/functions/satisfies';
import validRange from 'semver/ranges/valid';
import { hashOf } from '../../base/hash';
import { fieldsOf, isRecord } from '../../base/json';
import { dependencyProblem } from '../../model/dependencies';
import { isStringList, isStringRecord } from '../../store/formats';
import type { Dependencies } from '../record';

export interface LockedPackage {
  integrity: string;
  /** Each name to a version, or for an alias to the id of another package. */
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  optionalPeers?: string[];
  optional?: boolean;
  hasBin?: boolean;
  os?: string[];
  cpu?: string[];
  libc?: string[];
}

/** All that one list of dependencies resolved to. It can only describe packages of a registry. */
export interface PackageGraph {
  dependencies: Record<string, { range: string; version: string }>;
  /** By id: `name@version`, then in brackets the peers that this copy was resolved with. */
  packages: Record<string, LockedPackage>;
}

const ID = /^(@?[^@()]+)@(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)(\([\w@/.+~()-]+\))?$/;
const INTEGRITY = /^sha(?:1|256|384|512)-[A-Za-z0-9+/]+={0,2}$/;

const isName = (name: string) => !dependencyProblem(name, '*');
const isBoolean = (value: unknown) => typeof value === 'boolean';
const isByName = (value: unknown) => isStringRecord(value) && Object.keys(fieldsOf(value)).every(isName);

const FIELDS = new Map<string, (value: unknown) => boolean>([
  ['integrity', (value) => typeof value === 'string' && INTEGRITY.test(value)],
  ['dependencies', isByName],
  ['optionalDependencies', isByName],
  ['peerDependencies', isByName],
  ['optionalPeers', isStringList],
  ['optional', isBoolean],
  ['hasBin', isBoolean],
  ['os', isStringList],
  ['cpu', isStringList],
  ['libc', isStringList],
]);

export const withoutPeers = (id: string): string => id.replace(/\(.*/, '');

const idOf = (name: string, version: string) =>
  withoutPeers(version).includes('@') ? version : `${name}@${version}`;

function packageProblem(id: string, entry: unknown, all: Record<string, unknown>): string | undefined {
  const name = ID.exec(id)?.[1];
  if (!name || !isName(name)) return `${JSON.stringify(id)} is not a package of a registry`;
  if (!isRecord(entry) || entry.integrity === undefined) return `${id} has no integrity hash`;
  for (const [field, value] of Object.entries(entry)) {
    if (!FIELDS.has(field)) return `${id} has the unknown field ${JSON.stringify(field)}`;
    if (!FIELDS.get(field)!(value)) return `"${field}" of ${id} is not valid`;
  }
  const { dependencies, optionalDependencies } = entry as unknown as LockedPackage;
  const missing = Object.entries({ ...optionalDependencies, ...dependencies })
    .concat(Object.entries(optionalDependencies ?? {}))
    .find(([needed, version]) => !Object.hasOwn(all, idOf(needed, version)));
  return missing && `${id} needs ${missing[0]}, which is not among the packages`;
}

function directProblem(name: string, entry: unknown, all: Record<string, unknown>): string | undefined {
  const { range, version } = fieldsOf(entry);
  if (typeof range !== 'string' || typeof version !== 'string' || dependencyProblem(name, range))
    return `${JSON.stringify(name)} has no valid range and version`;
  const id = idOf(name, version);
  if (!Object.hasOwn(all, id)) return `${name} is not among the packages`;
  const [, wantedName = name, wanted = ''] = /^npm:(@?[^@]+)@?(.*)$/.exec(range) ?? ['', name, range];
  const [, lockedName, locked = ''] = ID.exec(id)!;
  // A tag can stand for any version, and so can `*` where a package has only prereleases.
  const fits = [null, '*'].includes(validRange(wanted)) || satisfies(locked, wanted, { loose: true });
  return lockedName === wantedName && fits ? undefined : `${id} does not fit ${name}@${range}`;
}

/** Why this is no PackageGraph, if it is none. */
export function graphProblem(graph: unknown): string | undefined {
  const { dependencies, packages } = fieldsOf(graph);
  if (!isRecord(dependencies) || !isRecord(packages)) return 'an entry lacks "dependencies" or "packages"';
  return (
    Object.entries(packages)
      .map(([id, entry]) => packageProblem(id, entry, packages))
      .find(Boolean) ??
    Object.entries(dependencies)
      .map(([name, entry]) => directProblem(name, entry, packages))
      .find(Boolean)
  );
}

export function sortedEntries<T>(record: Readonly<Record<string, T>> = {}): [string, T][] {
  return Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1));
}

export function rangesOf({ dependencies }: PackageGraph): Dependencies {
  return Object.fromEntries(Object.entries(dependencies).map(([name, { range }]) => [name, range]));
}

/** The peers of a direct dependency. */
export function peersOf(name: string, { dependencies, packages }: PackageGraph): string[] {
  const version = dependencies[name]?.version;
  return version ? Object.keys(packages[idOf(name, version)]?.peerDependencies ?? {}) : [];
}

/** The range at which a script's project lists a package. */
export type RangeOf = (name: string) => string | undefined;

/** Adds the peers that `graph` shows these packages to have, where the project lists them. */
export function withProjectPeers(
  own: Dependencies,
  graph: PackageGraph | undefined,
  rangeOf?: RangeOf,
): Dependencies {
  if (!graph || !rangeOf) return own;
  const all = new Map(Object.entries(own));
  for (const name of all.keys()) {
    for (const peer of peersOf(name, graph)) {
      const range = all.get(peer) ?? rangeOf(peer);
      if (range !== undefined) all.set(peer, range);
    }
  }
  return Object.fromEntries(all);
}

/** Resolves again while the answer shows other peers for which the project has a range. */
export async function resolveWithPeers<Graph extends PackageGraph>(
  own: Dependencies,
  known: PackageGraph | undefined,
  rangeOf: RangeOf | undefined,
  resolve: (dependencies: Dependencies) => Promise<Graph>,
): Promise<Graph> {
  const tried = new Set<string>();
  let dependencies = withProjectPeers(own, known, rangeOf);
  for (;;) {
    tried.add(keyOf(dependencies));
    const graph = await resolve(dependencies);
    dependencies = withProjectPeers(own, graph, rangeOf);
    if (tried.has(keyOf(dependencies))) return graph;
  }
}

/** The same for two lists that differ only in their order. */
export const keyOf = (dependencies: Dependencies): string => JSON.stringify(sortedEntries(dependencies));

/** The same for two graphs that install the same files. */
export function hashOfGraph({ dependencies, packages }: PackageGraph): string {
  const direct = sortedEntries(dependencies).map(([name, { version }]) => [name, version]);
  const all = sortedEntries(packages).map(([id, entry]) => [
    id,
    entry.integrity,
    sortedEntries({ ...entry.dependencies, ...entry.optionalDependencies }),
  ]);
  return hashOf(JSON.stringify([direct, all]));
}

/** A version that both graphs have, with other contents. */
export function changedPackage(before: PackageGraph, after: PackageGraph): string | undefined {
  const hashes = new Map(
    Object.entries(before.packages).map(([id, { integrity }]) => [withoutPeers(id), integrity]),
  );
  const [id] =
    Object.entries(after.packages).find(
      ([other, { integrity }]) => (hashes.get(withoutPeers(other)) ?? integrity) !== integrity,
    ) ?? [];
  return id && withoutPeers(id);
}
