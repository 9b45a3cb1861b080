import path from 'node:path';
import { realPathToBe } from '../../base/real-path';
import type { Outcome } from '../../model/outcome';
import { stateKeyOf, type Script } from '../../model/script';
import type { Resolution } from '../../project/resolver';
import type { PackedProgram } from '../../run/call';
import {
  environmentName,
  INDEX_FILE,
  SOURCES,
  type PackedImport,
  type PackedUnit,
  type PackIndex,
} from '../../share/pack/index-file';
import { readJson } from '../../store/disk';
import { resolveHome } from '../../store/home';
import { Workspace } from '../../workspace';
import type { Selection } from '../mcp/selection';
import { PackedStore } from './packed-store';

/** Whoever runs a pack has no `toolcrib` command for a hint to name. */
class PackedWorkspace extends Workspace {
  override async runResolved(...args: Parameters<Workspace['runResolved']>): Promise<Outcome> {
    const outcome = await super.runResolved(...args);
    if (outcome.ok || !/\btoolcrib [a-z]+|--timeout|--memory/.test(outcome.error.hint)) return outcome;
    const { code, message } = outcome.error;
    const names = /needs a value for (.+)\.$/.exec(message)?.[1]?.split(', ').map(environmentName);
    const hint =
      code === 'MISSING_ENV_VAR' && names
        ? `Set ${names.join(', ')} in this server's settings or environment, and start it again.`
        : 'A packed tool has the permissions and limits that it was packed with. Only its author can change them.';
    return { ...outcome, error: { ...outcome.error, hint } };
  }
}

function programOf(unit: PackedUnit | undefined, folder: string, root: string): PackedProgram {
  const { dependencies = {}, toolbox, imports = {} } = unit ?? {};
  const resolutionOf = (target: PackedImport): Resolution =>
    'file' in target
      ? { kind: 'file', file: path.join(root, target.file) }
      : { kind: 'package', specifier: target.package };
  const filesOf = (targets: Record<string, PackedImport>) =>
    new Map(Object.entries(targets).map(([specifier, target]) => [specifier, resolutionOf(target)]));
  return {
    dependencies,
    toolbox: toolbox && {
      ...toolbox,
      id: toolbox.folder,
      folder: path.join(folder, toolbox.folder),
      pendingBuilds: [],
    },
    imports: new Map(Object.entries(imports).map(([from, names]) => [path.join(root, from), filesOf(names)])),
  };
}

/** The unpacked pack in `given`, and which of its tools it offers. */
export function openPack(
  given: string,
  onWarning: (message: string) => void,
): { workspace: Workspace; offers: Selection } {
  const folder = realPathToBe(given);
  const root = path.join(folder, SOURCES);
  const { units } = readJson<PackIndex>(folder, INDEX_FILE);
  const fileOf = (unit: PackedUnit) => path.join(root, unit.file);
  const byKey = new Map(units.filter(({ server }) => !server).map((unit) => [fileOf(unit), unit]));
  const workspace = new PackedWorkspace({
    root,
    files: [...byKey.keys()],
    store: new PackedStore(resolveHome(), root, (key) => byKey.get(key), onWarning),
    packed: (script: Script) => programOf(byKey.get(stateKeyOf(script)), folder, root),
    logsCalls: () => false,
    onWarning,
  });
  for (const script of workspace.catalog.servers.all()) {
    const unit = units.find(({ server }) => server === script.name);
    if (unit) byKey.set(stateKeyOf(script), unit);
  }
  const has: Selection['has'] = ([name = ''], file) =>
    units.some(
      (unit) =>
        fileOf(unit) === file && unit.tools.some((tool) => name === tool || name.startsWith(`${tool}/`)),
    );
  const mayHave = (starts: string[]) => units.some(({ server }) => server && starts.includes(`${server}/`));
  return { workspace, offers: { has, mayHave } };
}
