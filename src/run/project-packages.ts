import path from 'node:path';
import satisfies from 'semver/functions/satisfies';
import validRange from 'semver/ranges/valid';
import { manifestIn } from '../base/installed-packages';
import { fieldsOf } from '../base/json';
import { Semaphore } from '../base/semaphore';
import type { Observer } from '../model/outcome';
import type { ModuleGraph } from '../modules/module-graph';
import type { Installer, InstallRequest, Toolbox } from '../packages/installer';
import { withProjectPeers } from '../packages/lock/graph';
import type { Dependencies } from '../packages/record';

export interface Installed {
  /** What was asked of the installer in the end. */
  request: InstallRequest;
  toolbox?: Toolbox;
}

/** Peers that the project lists, and that the install left out or took at another version. */
function unmetPeers({ folder, versions }: Toolbox, graph: ModuleGraph): Dependencies {
  const manifestOf = (name: string) => manifestIn(path.join(folder, 'node_modules', name));
  const peers = Object.keys(versions).flatMap((name) =>
    Object.keys(fieldsOf(manifestOf(name)?.peerDependencies)),
  );
  const unmet: Record<string, string> = {};
  for (const name of peers.filter((peer) => !Object.hasOwn(versions, peer))) {
    const [range, version] = [graph.rangeOf(name), manifestOf(name)?.version];
    if (range === undefined) continue;
    if (typeof version !== 'string' || (validRange(range) && !satisfies(version, range))) unmet[name] = range;
  }
  return unmet;
}

/** Installs what a script declares, and what it imports from a project whose packages are not installed. */
export class ProjectPackages {
  private readonly installing = new Semaphore(1);

  constructor(private readonly installer: Installer) {}

  async ensure(
    declared: InstallRequest,
    graph: ModuleGraph,
    observer: Observer & { reinstall: boolean },
  ): Promise<Installed> {
    const install = async (request: InstallRequest, reinstall: boolean) => ({
      request,
      toolbox: await this.installer.ensure(request, { ...observer, reinstall }),
    });
    const missing = Object.entries(graph.missing).filter(
      ([name]) => !Object.hasOwn(declared.dependencies, name),
    );
    if (missing.length === 0) return install(declared, observer.reinstall);
    // A lockfile has an entry for exactly what the script declares and imports, and the peers of those.
    const lock = this.installer.lockIn(declared.workspace);
    if (lock.entries()) {
      const own = { ...graph.ranges, ...declared.dependencies };
      const locked = lock.lookUp({ ...declared, dependencies: own })?.graph;
      const dependencies = withProjectPeers(own, locked, graph.peerRanges);
      return install({ ...declared, dependencies }, observer.reinstall);
    }

    // A framework is large, so the tools of one project share a toolbox, unless one has terms of its own.
    const hasOwnTerms = Object.keys(declared.dependencies).length > 0 || !!declared.build?.packages.length;
    const key = (!hasOwnTerms && graph.manifest) || declared.key;
    const name = key === declared.key ? declared.name : path.basename(path.dirname(key));
    return this.installing.run(key, observer.signal, async () => {
      const earlier = Object.entries(observer.reinstall ? {} : this.installer.lastDeclared(key));
      // Peers that were added last time stay, and in a shared toolbox so does what other tools import.
      const kept = earlier.filter(
        ([one, range]) => (graph.rangeOf(one) ?? (!hasOwnTerms && range)) === range,
      );
      let dependencies = { ...Object.fromEntries([...kept, ...missing]), ...declared.dependencies };
      for (let { reinstall } = observer; ; reinstall = false) {
        const installed = await install({ ...declared, name, key, dependencies }, reinstall);
        const peers = unmetPeers(installed.toolbox!, graph);
        if (Object.keys(peers).length === 0) return installed;
        dependencies = { ...dependencies, ...peers };
      }
    });
  }
}
