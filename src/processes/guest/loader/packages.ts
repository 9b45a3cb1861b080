import Module, { createRequire, isBuiltin } from 'node:module';
import path from 'node:path';
import { codedError, messageOf, systemCodeOf } from '../../../base/errors';
import { hasCondition, hasPackage, moduleTypeOf } from '../../../base/installed-packages';
import type { LoadRequest } from '../../../protocol/script-guest';
import { packageNameOf, SERVER_ONLY } from '../../../base/specifiers';
import { asCompiledExports, inertModule } from './interop';

type Importer = (specifier: string) => Promise<object>;

/** A folder that has a node_modules. */
interface Source {
  folder: string;
  require: NodeJS.Require;
}

// Taken now: the loader later redirects `createRequire` for the user's files.
const nativeCreateRequire = createRequire;

function sourceAt(folder: string): Source {
  return { folder, require: nativeCreateRequire(path.join(folder, 'script.cjs')) };
}

/** `import()` as a file in `folder` would have it. The file need not exist. */
function importerAt(folder: string): Importer {
  const file = path.join(folder, 'script.cjs');
  const module = new Module(file) as Module & { _compile(code: string, file: string): void };
  module._compile('module.exports = (specifier) => import(specifier);', file);
  return module.exports as Importer;
}

/** Loads built-ins and packages for one script: from its toolbox, else from the workspace. */
export class Packages {
  private readonly sources: Source[];
  private readonly imported = new Map<string, unknown>();
  private readonly located = new Map<string, { source: Source; esm: boolean }>();

  constructor(private readonly request: LoadRequest) {
    this.sources = [...(request.toolbox ? [request.toolbox] : []), ...request.packageFolders].map(sourceAt);
  }

  /** Whether it can answer for this specifier without the host. */
  has(specifier: string): boolean {
    if (isBuiltin(specifier) || specifier === SERVER_ONLY || this.located.has(specifier)) return true;
    return (
      !!this.request.withoutPackages ||
      this.sources.some(({ folder }) => hasPackage(folder, packageNameOf(specifier)))
    );
  }

  /** Node 20.19 and later would load an ES module here. Refusing it on every version keeps a script portable. */
  require(specifier: string): unknown {
    if (isBuiltin(specifier)) return nativeCreateRequire(__filename)(specifier);
    if (specifier === SERVER_ONLY) return {};
    const found = this.locate(specifier);
    if (!found) return inertModule();
    if (!found.esm || hasCondition(specifier, found.source.folder, 'module-sync'))
      return found.source.require(specifier);
    const hint = `Use await loadModule('${specifier}').`;
    const cause = `"${specifier}" is an ES Module, which require() cannot load.`;
    throw codedError('ERR_REQUIRE_ESM', `${cause} ${hint}`, hint);
  }

  async import(specifier: string): Promise<{ exports: unknown }> {
    const found = isBuiltin(specifier) || specifier === SERVER_ONLY ? undefined : this.locate(specifier);
    if (found?.esm && !this.imported.has(specifier)) {
      this.imported.set(specifier, asCompiledExports(await importerAt(found.source.folder)(specifier)));
    }
    // Boxed, since a module may be a thenable.
    return { exports: this.importedOrRequired(specifier) };
  }

  /** For a static import, which `import` has fetched beforehand. */
  importedOrRequired(specifier: string): unknown {
    return this.imported.has(specifier) ? this.imported.get(specifier) : this.require(specifier);
  }

  resolve(specifier: string): string {
    return isBuiltin(specifier)
      ? specifier
      : (this.locate(specifier)?.source.require.resolve(specifier) ?? specifier);
  }

  private locate(specifier: string): { source: Source; esm: boolean } | undefined {
    if (this.located.has(specifier)) return this.located.get(specifier);
    const name = packageNameOf(specifier);
    const source = this.sources.find(({ folder }) => hasPackage(folder, name));
    if (!source && this.request.withoutPackages) return undefined;
    if (!source) {
      const hint = `Declare "${name}" in package.json or among the script's dependencies, and it is installed at the next run.`;
      const message = `Cannot find module '${specifier}': the script does not declare it.`;
      throw codedError('MODULE_NOT_FOUND', message, hint);
    }
    const found = { source, esm: this.isEsm(source, specifier) };
    this.located.set(specifier, found);
    return found;
  }

  private isEsm(source: Source, specifier: string): boolean {
    try {
      return moduleTypeOf(specifier, source.require) !== 'commonjs';
    } catch (error) {
      const message = messageOf(error).split('\nRequire stack')[0]!;
      const hint = 'Check the path against the files of the package.';
      throw codedError(systemCodeOf(error) ?? 'MODULE_NOT_FOUND', message, hint);
    }
  }
}
