import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'ini';
import { installFailed } from '../base/errors';
import type { Observer } from '../model/outcome';
import { dependencyProblem } from '../model/dependencies';
import { blockedRegistries } from './blocked-registries';
import { installFailure } from './failure';
import { copyLockfile, refuseLocalSources, removeLockfileCredentials } from './lockfile';
import { workspaceSettings } from './npmrc';
import { runPnpm, type PnpmOptions } from './pnpm';
import type { Dependencies, GoodInstall } from './record';
import { InstallReport, nameInPackageId, withoutCredentials } from './report';
import { readJson } from '../store/disk';

// pnpm's own state files. They name registries, whose addresses may hold a password.
const BOOKKEEPING = ['.modules.yaml', '.pnpm', '.pnpm-workspace-state-v1.json'];

type Contents = Pick<GoodInstall, 'versions' | 'pendingBuilds'>;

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

/** Fills an empty folder with a finished toolbox. With `previousFolder`, unchanged packages keep their versions. */
export async function stage(
  folder: string,
  { key, dependencies, workspace }: { key: string; dependencies: Dependencies; workspace: string },
  options: Observer & PnpmOptions & { previousFolder?: string },
): Promise<Contents> {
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
  if (options.previousFolder) copyLockfile(options.previousFolder, folder);

  const report = new InstallReport(dependencies, options);
  const end = await runPnpm(folder, (event) => report.add(event), options);
  options.signal?.throwIfAborted();
  if (!end.ok) throw installFailure(report, end, warnings, blocked);
  refuseLocalSources(folder);
  const contents = contentsOf(folder, dependencies);
  removeSecrets(folder);
  return contents;
}
