// Converts between a PackageGraph and pnpm's lockfile. Only the fields named here cross over, in either direction.
import fs from 'node:fs';
import path from 'node:path';
import { dump, load } from 'js-yaml';
import { installFailed } from '../../base/errors';
import { LOCKFILE } from '../lockfile';
import { withoutCredentials } from '../report';
import { graphProblem, sortedEntries, withoutPeers, type LockedPackage, type PackageGraph } from './graph';

interface PnpmLockfile {
  lockfileVersion: string;
  importers: { '.': { dependencies?: Record<string, { specifier: string; version: string }> } };
  packages?: Record<
    string,
    Pick<LockedPackage, 'peerDependencies' | 'hasBin' | 'os' | 'cpu' | 'libc'> & {
      resolution?: { integrity?: string };
      peerDependenciesMeta?: Record<string, { optional: true }>;
    }
  >;
  snapshots?: Record<string, Pick<LockedPackage, 'dependencies' | 'optionalDependencies' | 'optional'>>;
}

function mapped<T, U>(record: Record<string, T> | undefined, change: (value: T, key: string) => U) {
  return Object.fromEntries(sortedEntries(record).map(([key, value]) => [key, change(value, key)]));
}

const withoutUndefined = <T>(value: T): T => JSON.parse(JSON.stringify(value)) as T;
const asList = (value?: string | string[]) => (value === undefined ? undefined : [value].flat());

/** What pnpm resolved in this folder. */
export function readGraph(folder: string): PackageGraph {
  const lockfile = load(fs.readFileSync(path.join(folder, LOCKFILE), 'utf8')) as PnpmLockfile;
  const graph = withoutUndefined({
    dependencies: mapped(lockfile.importers['.'].dependencies, ({ specifier, version }) => ({
      range: specifier,
      version,
    })),
    packages: mapped(lockfile.snapshots, ({ dependencies, optionalDependencies, optional }, id) => {
      const info = lockfile.packages?.[withoutPeers(id)] ?? {};
      return {
        integrity: info.resolution?.integrity as string,
        dependencies,
        optionalDependencies,
        // A peer's range may be any text, an address too.
        peerDependencies:
          info.peerDependencies &&
          mapped(info.peerDependencies, (range) => (/[:/]/.test(range) ? '*' : range)),
        optionalPeers: info.peerDependenciesMeta && Object.keys(info.peerDependenciesMeta),
        optional,
        hasBin: info.hasBin,
        os: asList(info.os),
        cpu: asList(info.cpu),
        libc: asList(info.libc),
      };
    }),
  });
  const problem = graphProblem(graph);
  if (!problem) return graph;
  throw installFailed(
    withoutCredentials(`Cannot lock the packages: ${problem}.`),
    'Only registry packages with an integrity hash are locked. Choose another version or another package.',
  );
}

/** Without hashes, pnpm asks the registry about each package, and prefers these versions. */
export function writeGraph(folder: string, graph: PackageGraph, { hashes }: { hashes: boolean }): void {
  const packages = Object.entries(graph.packages).map(([id, entry]) => {
    const { integrity, peerDependencies, optionalPeers, hasBin, os, cpu, libc } = entry;
    const peerDependenciesMeta =
      optionalPeers && Object.fromEntries(optionalPeers.map((name) => [name, { optional: true as const }]));
    const resolution = hashes ? { integrity } : undefined;
    const info = { resolution, peerDependencies, peerDependenciesMeta, hasBin, os, cpu, libc };
    return [withoutPeers(id), info] as const;
  });
  const lockfile: PnpmLockfile = {
    lockfileVersion: '9.0',
    importers: {
      '.': {
        dependencies: mapped(graph.dependencies, ({ range, version }) => ({ specifier: range, version })),
      },
    },
    packages: Object.fromEntries(packages),
    snapshots: mapped(graph.packages, ({ dependencies, optionalDependencies, optional }) => ({
      dependencies,
      optionalDependencies,
      optional,
    })),
  };
  fs.writeFileSync(path.join(folder, LOCKFILE), dump(withoutUndefined(lockfile), { lineWidth: -1 }));
}
