import { isBuiltin } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import type { Resolved } from '../catalog/catalog';
import { ToolcribError, type SourceLocation } from '../base/errors';
import { manifestIn } from '../base/installed-packages';
import { foldersUpFrom, isInside } from '../base/paths';
import type { CompiledModule } from '../protocol/script-guest';
import { isFileSpecifier, packageNameOf, SERVER_ONLY } from '../base/specifiers';
import { stemOf } from '../model/script';
import { Resolver, type PackageResolution, type Resolution } from '../project/resolver';
import type { FileSnapshot } from '../store/file-snapshot';
import { realPathOf } from '../base/real-path';
import { originalLocation, type Compilation, type Compiler } from './compilation';

export type IsGranted = (file: string) => boolean;

/** For each file, what each of its imports was found to mean. */
export type Imports = Map<string, Map<string, Resolution>>;

/** The outermost node_modules of a path, which holds a package's own dependencies too. */
function storeOf(file: string): string {
  return foldersUpFrom(file).findLast((folder) => path.basename(folder) === 'node_modules') ?? file;
}

/** A script and the files it imports, as they were on disk at one moment. */
export class ModuleGraph {
  /** What the script may read without a grant. */
  readonly readable: string[] = [];
  /** Folders whose node_modules supply what the script loads but does not declare. */
  readonly packageFolders: string[] = [];
  /** The packages that it imports without declaring them, at the ranges of the project's package.json. */
  readonly ranges: Record<string, string> = {};
  /** Those of `ranges` that the project has not installed. */
  readonly missing: Record<string, string> = {};
  /** The script's own file, and those that it imports. */
  readonly files = new Set<string>();
  readonly imports: Imports = new Map();
  private readonly resolver = new Resolver();
  private readonly snapshots = this.resolver.files.snapshots;
  /** Paths outside the workspace, and whether they were granted. */
  private readonly granted = new Map<string, boolean>();
  private readonly stores = new Set<string>();
  private readonly compilations = new Map<string, Compilation | ToolcribError>();

  private constructor(
    private readonly resolved: Resolved,
    private readonly compiler: Compiler,
    private readonly home: string,
    private readonly fixed?: Imports,
  ) {
    this.snapshots.set(resolved.script.file, resolved.source);
  }

  /**
   * `home` is Toolcrib's own folder, from which nothing is ever imported. `isGranted` is asked about the rest.
   * With `fixed`, as in a pack, imports mean what it says, and no project around the script counts.
   */
  static async read(
    resolved: Resolved,
    compiler: Compiler,
    home: string,
    isGranted: IsGranted = () => false,
    fixed?: Imports,
  ): Promise<ModuleGraph> {
    const graph = new ModuleGraph(resolved, compiler, home, fixed);
    await graph.followImports(isGranted);
    return graph;
  }

  get entry(): CompiledModule {
    return this.moduleOf(this.resolved.script.file);
  }

  /** Each file that decided what the script loads, also by being absent. */
  get sources(): Iterable<FileSnapshot> {
    return this.snapshots.values();
  }

  /** `justChecked` is a snapshot that the caller has found current a moment ago. */
  isCurrent(justChecked?: FileSnapshot): boolean {
    for (const snapshot of this.snapshots.values())
      if (snapshot !== justChecked && !snapshot.isCurrent()) return false;
    return true;
  }

  /** Whether these grants would lead to the same files. */
  holdsUnder(isGranted: IsGranted): boolean {
    for (const [file, was] of this.granted) if (isGranted(file) !== was) return false;
    return true;
  }

  /** The package.json nearest to the script. */
  get manifest(): string | undefined {
    const nearest = this.resolver.files.manifestsAbove(this.resolved.script.file).next().value;
    return nearest && path.join(nearest.folder, 'package.json');
  }

  /** The version of a package in the node_modules of the script's project. */
  versionOf(name: string): string | undefined {
    const found = this.resolver.resolve(this.resolved.script.file, name);
    const version = found.kind === 'package' && found.installed && manifestIn(found.installed.real)?.version;
    return typeof version === 'string' ? version : undefined;
  }

  /** Where the peers of its packages get their ranges. Undefined unless it takes packages from its project. */
  get peerRanges(): ((name: string) => string | undefined) | undefined {
    return Object.keys(this.ranges).length > 0 ? (name) => this.rangeOf(name) : undefined;
  }

  /** The range at which the script's project lists a package of a registry. */
  rangeOf(name: string): string | undefined {
    return this.resolver.rangeOf(this.resolved.script.file, name);
  }

  /**
   * Answers a guest's import. A file that the source does not name, or that lies outside the workspace, needs
   * `mayRead`, which throws to refuse. Its second argument is what to grant.
   */
  async load(
    from: unknown,
    specifier: unknown,
    mayRead: (file: string, scope: string) => void,
  ): Promise<CompiledModule | null> {
    if (typeof from !== 'string' || typeof specifier !== 'string' || !this.compilations.has(from))
      return null;
    const found = this.resolve(from, specifier);
    if (found?.kind === 'package') for (const folder of this.foreignFolders(found)) mayRead(folder, folder);
    if (found?.kind !== 'file') {
      if (!found?.fault) return null;
      throw new ToolcribError('INVALID_SCRIPT', found.fault.message, { hint: found.fault.hint });
    }
    const { file } = found;
    if (!this.readable.includes(file)) mayRead(file, isFileSpecifier(specifier) ? file : this.scopeOf(file));
    if (!this.compilations.has(file)) await this.add(file);
    return this.moduleOf(file);
  }

  withSourceMap(module: CompiledModule): CompiledModule {
    const { mappings } = this.compilations.get(module.file) as Compilation;
    if (mappings === undefined) return module;
    const map = JSON.stringify({ version: 3, sources: [path.basename(module.file)], names: [], mappings });
    const url = `data:application/json;base64,${Buffer.from(map).toString('base64')}`;
    // In two pieces, or tools would take it for this bundle's own map.
    return { ...module, code: [`${module.code}\n//#`, `sourceMappingURL=${url}`].join(' ') };
  }

  /** Undefined for a place outside the user's files. */
  async locate(place: SourceLocation): Promise<SourceLocation | undefined> {
    const compilation = this.compilations.get(place.file);
    return compilation && 'module' in compilation ? originalLocation(compilation, place) : undefined;
  }

  /** The error of an imported file that does not compile, given its message. */
  compileErrorFor(message: string): ToolcribError | undefined {
    const errors = [...this.compilations.values()].filter((result) => result instanceof ToolcribError);
    return errors.find((error) => error.message === message);
  }

  private async followImports(isGranted: IsGranted): Promise<void> {
    const { script, folder } = this.resolved;
    const mayRead = (file: string) => this.granted.set(file, isGranted(file)).get(file)!;
    const files = this.files.add(script.file);
    // The files that load a package from a node_modules of the project, or may.
    const importers = new Set<string>();
    for (const file of files) {
      const compilation = await this.add(file);
      if (compilation instanceof ToolcribError) continue;
      if (compilation.computedLoads && !this.fixed) importers.add(file);
      this.imports.set(file, new Map());
      for (const specifier of compilation.loads) {
        const found = this.resolve(file, specifier);
        if (found) this.imports.get(file)!.set(specifier, found);
        if (found?.kind === 'file') {
          if (!isInside(found.file, this.home) && (isInside(found.file, folder) || mayRead(found.file)))
            files.add(found.file);
        } else if (found?.kind === 'package') {
          if (found.installed) importers.add(file);
          this.notePackage(found);
        }
      }
    }
    const own = path.dirname(script.file);
    const isNamedAfterIt = path.basename(own) === stemOf(script.file) && !isInside(os.homedir(), own);
    const inside = [...files].filter((file) => file === script.file || isInside(file, folder));
    this.readable.push(...inside, ...(isNamedAfterIt ? [own] : []));
    this.findPackageFolders(importers);
  }

  private notePackage({ specifier, installed, range }: PackageResolution): void {
    const name = packageNameOf(specifier);
    if (range !== undefined) this.ranges[name] ??= range;
    if (range !== undefined && !installed) this.missing[name] ??= range;
    if (installed) this.stores.add(storeOf(installed.real));
  }

  private findPackageFolders(importers: Set<string>): void {
    const holders = [...importers].flatMap((file) => foldersUpFrom(path.dirname(file)));
    for (const holder of new Set(holders)) {
      const modules = path.join(holder, 'node_modules');
      if (!this.resolver.files.snapshotOf(modules).stats) continue;
      this.packageFolders.push(holder);
      this.stores.add(modules);
    }
    // One that is a link opens nothing by being here: the sandbox follows it only to what is readable anyway.
    this.readable.push(...[...this.stores].filter((modules) => this.isOwn(modules)));
  }

  /** A node_modules in the workspace, or in a folder above it. */
  private isOwn(modules: string): boolean {
    const { folder } = this.resolved;
    return isInside(modules, folder) || isInside(folder, path.dirname(modules));
  }

  /** What a package needs a grant for, since a workspace may not widen what its scripts read. */
  private foreignFolders({ installed }: PackageResolution): string[] {
    if (!installed) return [];
    const modules = path.join(installed.holder, 'node_modules');
    const folders = new Set([storeOf(installed.real), realPathOf(modules) ?? modules]);
    return [...folders].filter((folder) => !this.isOwn(folder));
  }

  /** What to grant for a file outside the workspace, so that those beside it need not be granted one by one. */
  private scopeOf(file: string): string {
    const around = [this.resolver.files.manifestsAbove(file).next().value?.folder, path.dirname(file)];
    const isNarrow = (one: string) => !isInside(this.resolved.folder, one) && !isInside(os.homedir(), one);
    return around.find((one) => one && isNarrow(one)) ?? file;
  }

  /** Undefined for a missing file, and for what the guest has without the project. */
  private resolve(from: string, specifier: string): Resolution | undefined {
    const fixed = this.fixed?.get(from)?.get(specifier);
    if (fixed || (this.fixed && !isFileSpecifier(specifier))) return fixed;
    if (isFileSpecifier(specifier)) {
      const file = this.resolver.fileOf(from, specifier);
      return file === undefined ? undefined : { kind: 'file', file };
    }
    const isDeclared = Object.hasOwn(this.resolved.script.dependencies, packageNameOf(specifier));
    if (isDeclared || isBuiltin(specifier) || specifier === SERVER_ONLY) return undefined;
    return this.resolver.resolve(from, specifier);
  }

  private linksOf(file: string, { loads }: Compilation): CompiledModule['links'] {
    const links = loads.flatMap((specifier): [string, string | null][] => {
      const found = isFileSpecifier(specifier) ? undefined : this.resolve(file, specifier);
      if (!found) return [];
      if (found.kind !== 'package' || this.foreignFolders(found).length > 0) return [[specifier, null]];
      return found.specifier === specifier ? [] : [[specifier, found.specifier]];
    });
    return links.length > 0 ? Object.fromEntries(links) : undefined;
  }

  /** A broken file fails the script only if it is really loaded. */
  private async add(file: string): Promise<Compilation | ToolcribError> {
    const result = await this.compiler
      .compile(file, this.resolver.files.snapshotOf(file))
      .catch(ToolcribError.from);
    if (!(result instanceof ToolcribError)) result.module.links = this.linksOf(file, result);
    this.compilations.set(file, result);
    return result;
  }

  private moduleOf(file: string): CompiledModule {
    const compilation = this.compilations.get(file)!;
    if (compilation instanceof ToolcribError) throw compilation;
    return compilation.module;
  }
}
