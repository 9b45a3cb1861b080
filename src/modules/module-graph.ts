import { isBuiltin } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { IMPORTABLE_EXTENSIONS, isImportable } from '../base/source-files';
import type { Resolved } from '../catalog/catalog';
import { ToolcribError, type SourceLocation } from '../base/errors';
import { LIMITS } from '../base/limits';
import { foldersUpFrom, isInside } from '../base/paths';
import type { CompiledModule } from '../protocol/script-guest';
import { isFileSpecifier, packageNameOf } from '../base/specifiers';
import { stemOf } from '../model/script';
import { FileSnapshot } from '../store/file-snapshot';
import { realPathOf } from '../base/real-path';
import { originalLocation, type Compilation, type Compiler } from './compilation';

function candidatesFor(from: string, specifier: string): string[] {
  const base = specifier.startsWith('file:')
    ? fileURLToPath(specifier)
    : path.resolve(path.dirname(from), specifier);
  return [
    base,
    base.replace(/\.([cm]?)js(x?)$/, '.$1ts$2'),
    ...IMPORTABLE_EXTENSIONS.map((extension) => base + extension),
    ...IMPORTABLE_EXTENSIONS.map((extension) => path.join(base, `index${extension}`)),
  ].filter(isImportable);
}

/** A script and the files it imports, as they were on disk at one moment. */
export class ModuleGraph {
  /** What the script may read without a grant. */
  readonly readable: string[] = [];
  /** Folders whose node_modules supply what the script loads but does not declare. */
  readonly packageFolders: string[] = [];
  private readonly snapshots = new Map<string, FileSnapshot>();
  private readonly compilations = new Map<string, Compilation | ToolcribError>();

  private constructor(
    private readonly resolved: Resolved,
    private readonly compiler: Compiler,
    private readonly home: string,
  ) {
    this.snapshots.set(resolved.script.file, resolved.source);
  }

  /** `home` is Toolcrib's own folder, from which nothing is ever imported. */
  static async read(resolved: Resolved, compiler: Compiler, home: string): Promise<ModuleGraph> {
    const graph = new ModuleGraph(resolved, compiler, home);
    await graph.followImports();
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

  /** Answers a guest's import. A file that the source does not name needs `mayRead`, which throws to refuse. */
  async load(
    from: unknown,
    specifier: unknown,
    mayRead: (file: string) => void,
  ): Promise<CompiledModule | null> {
    if (typeof from !== 'string' || typeof specifier !== 'string' || !this.compilations.has(from))
      return null;
    const file = this.find(from, specifier);
    if (file === undefined) return null;
    if (!this.readable.includes(file)) mayRead(file);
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

  private async followImports(): Promise<void> {
    const { script, folder } = this.resolved;
    const files = new Set([script.file]);
    let loadsUndeclared = false;
    for (const file of files) {
      const compilation = await this.add(file);
      if (compilation instanceof ToolcribError) continue;
      loadsUndeclared ||= compilation.computedLoads;
      for (const specifier of compilation.loads) {
        if (isFileSpecifier(specifier)) {
          const found = this.find(file, specifier);
          if (found && isInside(found, folder) && !isInside(found, this.home)) files.add(found);
        } else if (!isBuiltin(specifier)) {
          loadsUndeclared ||= !Object.hasOwn(script.dependencies, packageNameOf(specifier));
        }
      }
    }
    const own = path.dirname(script.file);
    const isNamedAfterIt = path.basename(own) === stemOf(script.file) && !isInside(os.homedir(), own);
    this.readable.push(...files, ...(isNamedAfterIt ? [own] : []));
    if (loadsUndeclared) this.findPackageFolders();
  }

  private findPackageFolders(): void {
    const { script, folder } = this.resolved;
    for (const current of foldersUpFrom(path.dirname(script.file)).filter((one) => isInside(one, folder))) {
      const modules = path.join(current, 'node_modules');
      // A link could lead anywhere, and a workspace may not widen what its scripts read.
      if (this.snapshotOf(modules).stats && realPathOf(modules) === modules) {
        this.packageFolders.push(current);
        this.readable.push(modules);
      }
    }
  }

  /** Files that were looked for and missed are remembered too: making one changes what the import means. */
  private find(from: string, specifier: string): string | undefined {
    const found = candidatesFor(from, specifier).find((file) => this.snapshotOf(file).stats?.isFile());
    const real = found && realPathOf(found);
    return real && isImportable(real) ? real : undefined;
  }

  private snapshotOf(file: string): FileSnapshot {
    const snapshot = this.snapshots.get(file) ?? new FileSnapshot(file, LIMITS.sourceBytes);
    this.snapshots.set(file, snapshot);
    return snapshot;
  }

  /** A broken file fails the script only if it is really loaded. */
  private async add(file: string): Promise<Compilation | ToolcribError> {
    const result = await this.compiler.compile(file, this.snapshotOf(file)).catch(ToolcribError.from);
    this.compilations.set(file, result);
    return result;
  }

  private moduleOf(file: string): CompiledModule {
    const compilation = this.compilations.get(file)!;
    if (compilation instanceof ToolcribError) throw compilation;
    return compilation.module;
  }
}
