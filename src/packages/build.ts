import fs from 'node:fs';
import path from 'node:path';
import type { BuildGuestApi } from '../protocol/build-guest';
import { installFailed } from '../base/errors';
import { LIMITS } from '../base/limits';
import type { Observer } from '../model/outcome';
import { Activity } from '../sandbox/activity';
import type { Launcher } from '../sandbox/launcher';
import { findProgram } from '../sandbox/system-paths';
import { shippedFile } from '../shipped';
import { readJson, namesIn } from '../store/disk';
import { realPathOf } from '../base/real-path';

const STEPS = ['preinstall', 'install', 'postinstall'];

/** The install scripts that the user has allowed, and what they run in. */
export interface BuildGrant {
  packages: readonly string[];
  /** The script's own network grants. */
  net: readonly string[];
  launcher: Launcher;
}

/** Every copy of a package, since versions that clash are nested. */
function copiesOf(name: string, folder: string): string[] {
  const modules = path.join(folder, 'node_modules');
  const packages = namesIn(modules)
    .flatMap((entry) =>
      entry.startsWith('@') ? namesIn(path.join(modules, entry)).map((inner) => `${entry}/${inner}`) : entry,
    )
    // An earlier build may have left a link, and its target must not become writable.
    .filter((entry) => realPathOf(path.join(modules, entry)) === path.join(modules, entry));
  return packages.flatMap((entry) => [
    ...copiesOf(name, path.join(modules, entry)),
    ...(entry === name ? [path.join(modules, entry)] : []),
  ]);
}

export function hasAddon(toolbox: string, names: readonly string[]): boolean {
  const isIn = (folder: string): boolean =>
    fs
      .readdirSync(folder, { withFileTypes: true })
      .some((entry) =>
        entry.isDirectory() ? isIn(path.join(folder, entry.name)) : entry.name.endsWith('.node'),
      );
  return names.flatMap((name) => copiesOf(name, toolbox)).some(isIn);
}

function scriptsOf(folder: string): [step: string, script: string][] {
  const manifest = readJson<{ scripts?: Record<string, unknown> }>(folder, 'package.json');
  const implied = fs.existsSync(path.join(folder, 'binding.gyp')) && { install: 'node-gyp rebuild' };
  const scripts: Record<string, unknown> = { ...implied, ...manifest.scripts };
  return STEPS.flatMap((step) => (typeof scripts[step] === 'string' ? [[step, scripts[step]]] : []));
}

/** node-gyp is too large to ship, so an addon is compiled with the one inside the user's npm, and local headers. */
function toolchain(): { folders: string[]; bin: string[]; env: Record<string, string> } {
  const npm = realPathOf(findProgram('npm') ?? '');
  const npmFolder = npm?.endsWith('npm-cli.js') ? path.join(npm, '../..') : undefined;
  const prefix = path.join(process.execPath, '../..');
  const headers = path.join(prefix, 'include', 'node');
  const hasHeaders = fs.existsSync(headers);
  return {
    folders: [...(npmFolder ? [npmFolder] : []), ...(hasHeaders ? [headers] : [])],
    bin: npmFolder ? [path.join(npmFolder, 'node_modules/@npmcli/run-script/lib/node-gyp-bin')] : [],
    env: {
      ...(npmFolder && {
        npm_config_node_gyp: path.join(npmFolder, 'node_modules/node-gyp/bin/node-gyp.js'),
      }),
      ...(hasHeaders && { npm_config_nodedir: prefix }),
      // Otherwise the addon is made for the Node on PATH, which is not what will load it.
      ...(process.versions.electron && {
        npm_config_runtime: 'electron',
        npm_config_target: process.versions.electron,
        npm_config_disturl: 'https://electronjs.org/headers',
      }),
    },
  };
}

/** Runs one package's install scripts. They may write to that package's folder and nowhere else. */
export async function buildPackage(
  name: string,
  toolbox: string,
  home: string,
  grant: BuildGrant,
  observer: Observer,
): Promise<void> {
  const { mechanism, obstacle } = await grant.launcher.choose();
  if (mechanism.level !== 'os') {
    const message = `Cannot build ${name}: nothing would confine its install script at sandbox level "process". ${obstacle?.reason}`;
    throw installFailed(message, obstacle?.hint);
  }
  observer.onProgress?.({ message: `Building ${name}` });
  const tools = toolchain();
  const searchFirst = [path.join(toolbox, 'node_modules', '.bin'), ...tools.bin];
  for (const folder of copiesOf(name, toolbox)) {
    const steps = scriptsOf(folder);
    const policy = {
      cwd: folder,
      read: tools.folders,
      hidden: [home],
      ownRead: [toolbox],
      ownWrite: [folder],
      net: grant.net,
      run: true,
      memoryMiB: LIMITS.buildMemoryMiB,
    };
    const guest = await grant.launcher.startGuest<BuildGuestApi>(shippedFile('guest-build.js'), policy);
    const activity = new Activity(observer);
    try {
      await guest.during({ activity, timeoutMs: LIMITS.buildMs }, async () => {
        for (const [step, script] of steps) {
          const env = { ...tools.env, npm_lifecycle_event: step, npm_package_name: name };
          const { exitCode, output } = await guest.peer.call('run', { script, env, searchFirst });
          if (exitCode === 0) continue;
          const hosts = activity.refusals.map(({ target }) => target).join(', ');
          throw installFailed(
            `Cannot build ${name}: its ${step} script failed.\n${output}`,
            `It may write only to its own folder, and reach only the hosts that the script is granted.${hosts && ` It was denied ${hosts}.`}`,
          );
        }
      });
    } finally {
      await guest.dispose();
    }
  }
}
