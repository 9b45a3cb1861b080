import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'ini';
import { installFailed, tryOr, type ToolcribError } from '../base/errors';
import type { Observer } from '../model/outcome';
import { dependencyProblem } from '../model/dependencies';
import { blockedRegistries } from './blocked-registries';
import { installFailure } from './failure';
import { changedPackage, hashOfGraph, type PackageGraph } from './lock/graph';
import { readGraph, writeGraph } from './lock/pnpm-graph';
import { LOCK_NAME, type Locked } from './lock/workspace-lock';
import { copyLockfile, refuseLocalSources, removeLockfileCredentials } from './lockfile';
import { workspaceSettings } from './npmrc';
import { runPnpm, type PnpmOptions } from './pnpm';
import type { Dependencies, GoodInstall } from './record';
import { InstallReport, nameInPackageId, withoutCredentials } from './report';
import { readJson, removeTree } from '../store/disk';

// pnpm's own state files. They name registries, whose addresses may hold a password.
const BOOKKEEPING = ['.modules.yaml', '.pnpm', '.pnpm-workspace-state-v1.json'];

type Contents = Pick<GoodInstall, 'versions' | 'pendingBuilds' | 'graphHash'>;

function refuseUninstallable(dependencies: Dependencies): void {
  for (const [name, range] of Object.entries(dependencies)) {
    const problem = dependencyProblem(name, range);
    if (!problem) continue;
    throw installFailed(
      withoutCredentials(`Cannot install ${name}: ${problem}`),
      'Declare a package of a registry, with a range such as ^1.2.0 or a tag such as latest.',
    );
  }
}

function contentsOf(folder: string, dependencies: Dependencies): Contents {
  const modules = path.join(folder, 'node_modules');
  const versionOf = (name: string) => {
    if (fs.existsSync(path.join(modules, name, 'package.json'))) {
      return String(readJson<{ version: unknown }>(modules, name, 'package.json').version);
    }
    throw installFailed(
      `Cannot install ${name}: pnpm ended without putting it in place.`,
      'Look for an npm or pnpm setting that leaves packages out.',
    );
  };
  const versions = Object.fromEntries(Object.keys(dependencies).map((name) => [name, versionOf(name)]));
  // Despite its name, the shipped pnpm writes this file as JSON.
  const { pendingBuilds = [] } = readJson<{ pendingBuilds?: string[] }>(modules, '.modules.yaml');
  return { versions, pendingBuilds: [...new Set(pendingBuilds.map(nameInPackageId))].sort() };
}

/** A guest can read all of its toolbox. */
function removeSecrets(folder: string): void {
  for (const name of ['.npmrc', ...BOOKKEEPING.map((name) => path.join('node_modules', name))]) {
    fs.rmSync(path.join(folder, name), { recursive: true, force: true });
  }
  removeLockfileCredentials(folder);
}

interface StageRequest {
  key: string;
  dependencies: Dependencies;
  workspace: string;
}

type StageOptions = Observer & PnpmOptions & { previousFolder?: string; locked?: Locked };

/** Writes what pnpm reads. @returns a function that runs it there, and gives its failure if there is one */
function prepare(folder: string, { key, dependencies, workspace }: StageRequest, options: StageOptions) {
  refuseUninstallable(dependencies);
  const settings = workspaceSettings(workspace);
  const { kept, warnings } = settings;
  const blocked = blockedRegistries(settings, options.env ?? process.env);
  const text = stringify({
    ...kept,
    ...Object.fromEntries(blocked.map(({ key, address }) => [key, address])),
  });
  for (const message of warnings) options.onLog?.({ level: 'warn', message });

  const manifest = { private: true, toolcrib: { version: 1, script: key }, dependencies };
  fs.writeFileSync(path.join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
  // As a project's file, not merged into the user's: pnpm ties each file's credentials to that file's registry.
  fs.writeFileSync(path.join(folder, '.npmrc'), text, { mode: 0o600 });

  return async (lockfile?: PnpmOptions['lockfile']) => {
    const report = new InstallReport(dependencies, options, options.resolveOnly ? 'Resolving' : undefined);
    const end = await runPnpm(folder, (event) => report.add(event), { ...options, lockfile });
    options.signal?.throwIfAborted();
    if (end.ok) return undefined;
    const code = report.error?.err?.code ?? report.error?.code ?? '';
    return { code, error: installFailure(report, end, warnings, blocked) };
  };
}

function notAsLocked(subject: string): ToolcribError {
  return installFailed(
    `Cannot install ${subject}: what the registry has does not match the version and integrity hash in ${LOCK_NAME}.`,
    'Check which registry your npm settings name. If you trust the change, run `toolcrib lock --update`.',
  );
}

async function runInstall(folder: string, request: StageRequest, options: StageOptions): Promise<void> {
  const run = prepare(folder, request, options);
  const { graph, hash } = options.locked ?? {};
  const subject = Object.keys(request.dependencies).join(', ');
  if (graph && hash) {
    writeGraph(folder, graph, { hashes: true });
    const failed = await run('frozen');
    if (!failed) return;
    if (/TARBALL_INTEGRITY/.test(failed.code)) throw notAsLocked(subject);
    // The lock has no download addresses, so a registry that uses its own must be asked for them.
    if (!/FETCH_4/.test(failed.code)) throw failed.error;
    await removeTree(path.join(folder, 'node_modules'));
  }
  if (graph) writeGraph(folder, graph, { hashes: false });
  else if (options.previousFolder) copyLockfile(options.previousFolder, folder);
  const failed = await run(graph && 'fix');
  if (failed) throw failed.error;
  refuseLocalSources(folder);
  if (!graph) return;
  const found = readGraph(folder);
  const changed = changedPackage(graph, found);
  if (changed || (hash && hashOfGraph(found) !== hash)) throw notAsLocked(changed ?? subject);
}

/** Resolves in an empty folder, and downloads no package. */
export async function resolveGraph(
  folder: string,
  request: StageRequest,
  options: StageOptions,
): Promise<PackageGraph> {
  await runInstall(folder, request, { ...options, resolveOnly: true });
  return readGraph(folder);
}

/** Fills an empty folder with a finished toolbox. Packages keep their `locked` versions, else those of `previousFolder`. */
export async function stage(folder: string, request: StageRequest, options: StageOptions): Promise<Contents> {
  const { locked } = options;
  if (locked && !locked.hash) {
    const names = Object.keys(request.dependencies).join(', ');
    options.onLog?.({ level: 'warn', message: `${LOCK_NAME} is stale for ${names}. Run \`toolcrib lock\`.` });
  }
  await runInstall(folder, request, options);
  const contents = contentsOf(folder, request.dependencies);
  const graphHash = locked?.hash ?? tryOr(() => hashOfGraph(readGraph(folder)), undefined);
  removeSecrets(folder);
  return { ...contents, graphHash };
}
