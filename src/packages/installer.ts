import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import satisfies from 'semver/functions/satisfies';
import { installFailed, cancelled, ToolcribError, tryOr } from '../base/errors';
import type { Observer } from '../model/outcome';
import type { ProxySource } from '../model/proxy';
import { stateKeyOf, type Script } from '../model/script';
import { explainWriteFault, removeTree, renamePatiently } from '../store/disk';
import { withLock } from '../store/lock';
import { folderName } from '../store/names';
import type { PerScript, Store } from '../store/store';
import type { BuildGrant } from './build';
import type { PackageGraph } from './lock/graph';
import { WorkspaceLock } from './lock/workspace-lock';
import { ABI, type GoodInstall, INSTALL_RECORD, type Dependencies, type InstallRecord } from './record';
import { ToolboxFolders } from './toolbox-folders';

/** An install on disk. Its `id` differs after any reinstall. */
export interface Toolbox extends Omit<GoodInstall, 'dependencies' | 'graphHash' | 'abi'> {
  /** Holds node_modules. Its contents never change. */
  folder: string;
}

export interface Declaration {
  name: string;
  /** The script's file, or a name where the packages are Toolcrib's own. */
  key: string;
  /** Set for a server of toolcrib.json. */
  serverName?: string;
  dependencies: Dependencies;
}

export function declarationOf(script: Script): Declaration {
  return {
    name: script.name,
    key: stateKeyOf(script),
    serverName: script.server?.name,
    dependencies: script.dependencies,
  };
}

export interface InstallRequest extends Declaration {
  /** The folder whose .npmrc may name registries, and whose toolcrib.lock is followed. */
  workspace: string;
  build?: BuildGrant;
}

export interface InstallerOptions {
  /** The folder whose toolcrib.lock holds for a declaration that names none. */
  workspace?: string;
  /** How long an install may go without a sign of life. */
  silenceMs?: number;
  /** Where npm and pnpm settings are looked up; this process's environment by default. */
  env?: NodeJS.ProcessEnv;
  proxyOf?: ProxySource;
}

/** What a script runs with where it takes packages from its project, and has no toolbox of its own. */
export interface ProjectInstall {
  /** The key of the toolbox that the project's tools share. */
  sharedKey?: string;
  /** The version in the project's node_modules. */
  versionOf(name: string): string | undefined;
}

type InstallObserver = Observer & { reinstall?: boolean };

/** Gives each script a private node_modules that fits its declaration. */
export class Installer {
  private readonly records: PerScript<InstallRecord>;
  private readonly folders: ToolboxFolders;
  private readonly lockfiles = new Map<string, WorkspaceLock>();
  private readonly running = new Set<Promise<unknown>>();
  private readonly disposal = new AbortController();

  constructor(
    private readonly store: Store,
    private readonly options: InstallerOptions = {},
  ) {
    this.records = store.perScript('packages.json', INSTALL_RECORD);
    this.folders = new ToolboxFolders(store.home, (key) => this.records.get(key).current?.id);
  }

  lockIn(workspace: string): WorkspaceLock {
    if (!this.lockfiles.has(workspace)) this.lockfiles.set(workspace, new WorkspaceLock(workspace));
    return this.lockfiles.get(workspace)!;
  }

  installed(declaration: Declaration & { workspace?: string }): Toolbox | undefined {
    const { key, dependencies, workspace = this.options.workspace } = declaration;
    const { current } = this.records.get(key);
    if (!current || !isDeepStrictEqual(current.dependencies, dependencies)) return undefined;
    if (current.abi && current.abi !== ABI) return undefined;
    // With a lockfile that cannot be read, nothing counts as installed. The next install says why.
    const hash = workspace && tryOr(() => this.lockIn(workspace).lookUp(declaration)?.hash, 'unreadable');
    if (hash && hash !== current.graphHash) return undefined;
    const { id, versions, pendingBuilds } = current;
    const toolbox = { folder: this.folders.folderOf(id), id, versions, pendingBuilds };
    return fs.existsSync(`${toolbox.folder}${path.sep}node_modules`) ? toolbox : undefined;
  }

  /** What the current toolbox of this key was installed for. */
  lastDeclared(key: string): Dependencies {
    return this.records.get(key).current?.dependencies ?? {};
  }

  /** The toolbox stays on disk until `dispose`, whatever is installed later. Undefined: nothing is declared. */
  async ensure(request: InstallRequest, observer: InstallObserver = {}): Promise<Toolbox | undefined> {
    if (Object.keys(request.dependencies).length === 0) return undefined;
    if (this.disposal.signal.aborted) throw cancelled();
    const ready = !observer.reinstall && this.leased(request);
    if (ready) return ready;
    return this.track(observer, (signal) => this.installUnderLock(request, { ...observer, signal }));
  }

  /** What to lock. Unless `update`, it keeps the locked versions that fit, or else the installed ones. */
  resolve(
    request: InstallRequest,
    observer: Observer & { update?: boolean; project?: ProjectInstall },
  ): Promise<PackageGraph> {
    return this.track(observer, async (signal) => {
      const locked = observer.update ? undefined : this.lockIn(request.workspace).lookUp(request);
      if (locked?.hash) return locked.graph!;
      const [{ resolveGraph }, { readGraph }] = await Promise.all([
        import('./stage'),
        import('./lock/pnpm-graph'),
      ]);
      const toolbox = observer.update ? undefined : this.installed(request);
      const installed = toolbox && tryOr(() => readGraph(toolbox.folder), undefined);
      if (installed && !locked?.graph) return installed;
      const resolveFrom = (graph: PackageGraph | undefined, dependencies: Dependencies) => {
        const staging = this.folders.newStagingFolder();
        const options = {
          ...this.options,
          ...observer,
          signal,
          locked: { graph },
          cacheFolder: this.cacheFolder,
        };
        return resolveGraph(staging, { ...request, dependencies }, options).finally(() =>
          removeTree(staging).catch(() => {}),
        );
      };
      const { project, update } = observer;
      if (!project || update || locked?.graph) return resolveFrom(locked?.graph, request.dependencies);

      const shared = project.sharedKey && this.records.get(project.sharedKey).current?.id;
      let start = shared ? tryOr(() => readGraph(this.folders.folderOf(shared)), undefined) : undefined;
      const exact = Object.entries(request.dependencies).flatMap(([name, range]) => {
        const version = project.versionOf(name);
        return version && satisfies(version, range) ? [[name, version] as const] : [];
      });
      if (!start && exact.length > 0) {
        // The registry may lack a version that the project has. Then its range decides.
        const pinned = { ...request.dependencies, ...Object.fromEntries(exact) };
        start = await resolveFrom(undefined, pinned).catch(() => undefined);
      }
      return resolveFrom(start, request.dependencies);
    });
  }

  /** Installs into a folder that lasts only while `use` runs. No install script runs, and nothing is recorded. */
  withFreshInstall(
    request: InstallRequest,
    observer: Observer,
    use: (toolbox: Omit<Toolbox, 'id'>) => Promise<void>,
  ): Promise<void> {
    return this.track(observer, async (signal) => {
      const { stage } = await import('./stage');
      const locked = this.lockIn(request.workspace).lookUp(request);
      const folder = this.folders.newStagingFolder();
      try {
        const options = { ...this.options, ...observer, signal, locked, cacheFolder: this.cacheFolder };
        await use({ folder, ...(await stage(folder, request, options)) });
      } finally {
        await removeTree(folder).catch(() => {});
      }
    });
  }

  /** Before a script's record moves from one key to another: waits for its install, and keeps its toolbox. */
  async reassign(from: string, to: string): Promise<void> {
    if (!fs.existsSync(this.store.stateFolderOf(from))) return;
    await withLock(this.lockOf(from), {}, async () => {
      const id = this.records.get(from).current?.id;
      if (id) await this.folders.reassign(id, to);
    });
  }

  /** Removes the toolboxes of scripts that are gone, or with `all` every one, but none in use. @returns their names */
  prune({ all }: { all: boolean }): Promise<string[]> {
    // A key that is no path belongs to a server of the sessions.
    return this.folders.prune((key) => all || (path.isAbsolute(key) && !fs.existsSync(key)));
  }

  /** Call it once the children that use its toolboxes have ended. */
  async dispose(): Promise<void> {
    this.disposal.abort();
    await Promise.allSettled(this.running);
    await this.folders.releaseAll();
  }

  private get cacheFolder(): string {
    return path.join(this.store.cacheFolder, 'pnpm');
  }

  /** Work that `dispose` cancels and waits for. */
  private async track<T>(observer: Observer, start: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const signal = AbortSignal.any([this.disposal.signal, observer.signal ?? []].flat());
    const work = start(signal);
    this.running.add(work);
    try {
      return await work;
    } catch (error) {
      throw signal.aborted ? cancelled() : explainWriteFault(error, this.store.home, 'INSTALL_FAILED');
    } finally {
      this.running.delete(work);
    }
  }

  private lockOf(key: string): string {
    return path.join(this.store.stateFolderOf(key), 'install.lock');
  }

  private leased(declaration: InstallRequest): Toolbox | undefined {
    const toolbox = this.installed(declaration);
    if (toolbox?.pendingBuilds.some((name) => declaration.build?.packages.includes(name))) return undefined;
    // Another process may have replaced and swept it just before the lease was there.
    return toolbox && this.folders.lease(toolbox.id) ? this.leased(declaration) : toolbox;
  }

  private async installUnderLock(request: InstallRequest, observer: InstallObserver): Promise<Toolbox> {
    const askedAt = Date.now();
    const onWait = () =>
      observer.onProgress?.({ message: `Waiting for another install for ${request.name}` });
    return withLock(this.lockOf(request.key), { signal: observer.signal, onWait }, async () => {
      if (!observer.reinstall) {
        const ready = this.leased(request);
        if (ready) return ready;
        // Those who waited share the failure, rather than each sitting out the same silent registry in turn.
        const { failed } = this.records.get(request.key);
        const whileWaiting = failed && askedAt < failed.at && failed.at <= Date.now();
        if (whileWaiting && isDeepStrictEqual(failed.dependencies, request.dependencies)) {
          throw installFailed(failed.message, failed.hint);
        }
      }
      return await this.install(request, observer);
    });
  }

  private async install(request: InstallRequest, observer: InstallObserver): Promise<Toolbox> {
    const { name, key, dependencies } = request;
    const { stage } = await import('./stage');
    const previous = observer.reinstall ? undefined : this.records.get(key).current;
    const staging = this.folders.newStagingFolder();
    try {
      const { graphHash, ...contents } = await stage(staging, request, {
        ...this.options,
        ...observer,
        cacheFolder: this.cacheFolder,
        locked: this.lockIn(request.workspace).lookUp(request),
        previousFolder: previous && this.folders.folderOf(previous.id),
      });
      const { build } = request;
      const granted = contents.pendingBuilds.filter((pending) => build?.packages.includes(pending));
      for (const pending of granted)
        await (await import('./build')).buildPackage(pending, staging, this.store.home, build!, observer);
      contents.pendingBuilds = contents.pendingBuilds.filter((pending) => !granted.includes(pending));
      const abi =
        granted.length > 0 && (await import('./build')).hasAddon(staging, granted) ? ABI : undefined;
      const id = folderName(name, randomUUID());
      const folder = this.folders.folderOf(id);
      this.folders.lease(id);
      await renamePatiently(staging, folder);
      await this.records.update(key, () => ({ current: { id, dependencies, graphHash, abi, ...contents } }));
      return { folder, id, ...contents };
    } catch (error) {
      if (error instanceof ToolcribError && error.code === 'INSTALL_FAILED') {
        const failed = { at: Date.now(), dependencies, message: error.message, hint: error.hint };
        await this.records.update(key, (old) => ({ ...old, failed })).catch(() => {});
      }
      throw error;
    } finally {
      await removeTree(staging).catch(() => {});
      await this.folders.sweep().catch(() => {});
    }
  }
}
