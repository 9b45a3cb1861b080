import Module, { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import vm from 'node:vm';
import {
  IMPORT_STAND_IN,
  REQUIRE_STAND_IN,
  type CompiledModule,
  type LoadRequest,
  type ModuleHostApi,
} from '../../../protocol/script-guest';
import { isFileSpecifier, loaderGlobals } from '../../../base/specifiers';
import { isInside } from '../../../base/paths';
import { withDefaultAndNamedExports } from './interop';
import { Packages } from './packages';
import { codedError, systemCodeOf } from '../../../base/errors';

export type LoadModule = (specifier: string) => Promise<unknown>;

/** What the user's files get for a package, given its exports. */
export type WrapPackage = (specifier: string, exports: unknown) => unknown;

export interface LoadedScript {
  exports: unknown;
  /** What `functionName` names in the script's own scope. */
  local: unknown;
  /** The exports of the user's other files that it loaded. */
  imported: [file: string, exports: unknown][];
}

interface ModuleRecord {
  exports: unknown;
  local?: unknown;
  /** Set while an asynchronous load is under way, and after one. */
  loading?: Promise<void>;
  /** The file that its static imports are waiting for. */
  waitingFor?: string;
}

/** Evaluates one script and the files it imports. The host reads and compiles them; packages load from disk. */
export class Loader {
  private readonly packages = new Map<string, Packages>();
  private readonly modules = new Map<string, CompiledModule>();
  private readonly records = new Map<string, ModuleRecord>();
  private readonly links = new Map<string, CompiledModule | null>();
  private wrapPackage: WrapPackage | undefined;

  constructor(
    private readonly request: LoadRequest,
    private readonly fetchModule: ModuleHostApi['module'],
    /** The globals to evaluate in, where they are not the process's own. */
    private readonly context?: vm.Context,
  ) {}

  /** The user's files that have been loaded. */
  get files(): string[] {
    return [...this.records.keys()];
  }

  async loadEntry(wrapPackage?: WrapPackage): Promise<LoadedScript> {
    this.wrapPackage = wrapPackage;
    const { exports, local } = await this.evaluate(this.request.entry);
    const others = [...this.records].filter(([file]) => file !== this.request.entry.file);
    return { exports, local, imported: others.map(([file, record]) => [file, record.exports]) };
  }

  loadModuleFrom(file: string): LoadModule {
    return async (specifier) =>
      withDefaultAndNamedExports((await this.import(file, String(specifier))).exports);
  }

  requireFrom(file: string): NodeJS.Require {
    const require = (specifier: string) => {
      const target = this.targetOf(file, specifier);
      return typeof target === 'string'
        ? this.packagesFor(file).require(target)
        : this.requireFile(target, specifier);
    };
    const resolve = (specifier: string) => {
      const target = this.targetOf(file, specifier);
      return typeof target === 'string' ? this.packagesFor(file).resolve(target) : target.file;
    };
    return Object.assign(require, { resolve, cache: {}, main: this.main }) as NodeJS.Require;
  }

  /** `createRequire(import.meta.url)` in the user's file must find the script's own packages. */
  redirectCreateRequire(): void {
    const native = Module.createRequire;
    Module.createRequire = (from) => {
      const file = String(from).startsWith('file:') ? fileURLToPath(from) : String(from);
      return this.files.includes(file) ? this.requireFrom(file) : native(from);
    };
    syncBuiltinESMExports();
  }

  private get main(): ModuleRecord | undefined {
    return this.request.isMain ? this.records.get(this.request.entry.file) : undefined;
  }

  /** In a monorepo each file has the node_modules above it. Any others come last. */
  private packagesFor(file: string): Packages {
    const { packageFolders } = this.request;
    const above = packageFolders
      .filter((folder) => isInside(file, folder))
      .sort((a, b) => b.length - a.length);
    const key = above[0] ?? '';
    if (!this.packages.has(key)) {
      const ordered = [...new Set([...above, ...packageFolders])];
      this.packages.set(key, new Packages({ ...this.request, packageFolders: ordered }));
    }
    return this.packages.get(key)!;
  }

  /** One of the user's files, or the specifier of a package or a built-in. */
  private targetOf(from: string, specifier: string): CompiledModule | string {
    const { links = {} } = this.modules.get(from) ?? {};
    const link = Object.hasOwn(links, specifier) ? links[specifier] : specifier;
    const isFile = isFileSpecifier(specifier);
    if (link && !isFile && this.packagesFor(from).has(link)) return link;
    const key = `${from}\0${specifier}`;
    if (!this.links.has(key) || (isFile && !this.links.get(key)))
      this.links.set(key, this.fetchModule({ from, specifier }));
    const compiled = this.links.get(key);
    if (compiled || !isFile) return compiled ?? link ?? specifier;
    const hint = 'Check the path. A script can import JavaScript, TypeScript and JSON files.';
    throw codedError('MODULE_NOT_FOUND', `Cannot find module '${specifier}'`, hint);
  }

  private async import(
    from: string,
    specifier: string,
    importer?: ModuleRecord,
  ): Promise<{ exports: unknown }> {
    const target = this.targetOf(from, specifier);
    return typeof target === 'string'
      ? this.packagesFor(from).import(target)
      : this.evaluate(target, importer);
  }

  private async evaluate(compiled: CompiledModule, importer?: ModuleRecord): Promise<ModuleRecord> {
    const known = this.records.get(compiled.file);
    // In a cycle, waiting would never end: the importer gets the exports as they stand.
    if (known && importer && this.waitsFor(known, importer)) return known;
    if (importer) importer.waitingFor = compiled.file;
    if (known) {
      await known.loading;
      return known;
    }
    const record = this.register(compiled);
    record.loading = (async () => {
      for (const specifier of compiled.imports) {
        await this.import(compiled.file, specifier, record).catch((error: unknown) => {
          // Packages fail again at the import statement, where the error gets its line.
          if (isFileSpecifier(specifier) || systemCodeOf(error) !== 'MODULE_NOT_FOUND') throw error;
        });
        record.waitingFor = undefined;
      }
      const result = this.run(compiled, record);
      record.local = compiled.topLevelAwait ? await result : result;
    })();
    await record.loading;
    return record;
  }

  private waitsFor(record: ModuleRecord, other: ModuleRecord): boolean {
    const next = record.waitingFor && this.records.get(record.waitingFor);
    return record === other || (!!next && this.waitsFor(next, other));
  }

  private requireFile(compiled: CompiledModule, specifier: string): unknown {
    const known = this.records.get(compiled.file);
    if (known) return known.exports;
    if (compiled.topLevelAwait) {
      const message = `"${specifier}" is an ES Module with a top-level await. Use await loadModule('${specifier}').`;
      throw codedError('ERR_REQUIRE_ESM', message);
    }
    const record = this.register(compiled);
    try {
      this.run(compiled, record);
    } catch (error) {
      this.records.delete(compiled.file);
      throw error;
    }
    return record.exports;
  }

  private register(compiled: CompiledModule): ModuleRecord {
    const { file, esm } = compiled;
    this.modules.set(file, compiled);
    // Marked now, so that a module in a cycle is already taken for an ES module.
    const exports = esm ? Object.defineProperty({}, '__esModule', { value: true }) : {};
    const record = { exports, id: file, filename: file };
    this.records.set(file, record);
    return record;
  }

  private run(compiled: CompiledModule, module: ModuleRecord): unknown {
    const scope = this.scopeFor(compiled, module);
    const { functionName, entry } = this.request;
    const named =
      compiled.file === entry.file &&
      functionName &&
      /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(functionName);
    const epilogue = named
      ? `;return typeof ${functionName} === 'function' ? ${functionName} : undefined`
      : '';
    // Two functions, so that the module may declare its own `__dirname` or `loadModule`.
    const opening = `(function (${Object.keys(scope).join()}) { return ${compiled.topLevelAwait ? 'async' : ''} function () {`;
    const script = new vm.Script(`${opening}${compiled.code}\n${epilogue}}})`, {
      filename: compiled.file,
      columnOffset: -opening.length,
    });
    const wrapper = (this.context ? script.runInContext(this.context) : script.runInThisContext()) as (
      ...scope: unknown[]
    ) => () => unknown;
    return wrapper(...Object.values(scope)).call(module.exports);
  }

  private wrapping(load: (specifier: string) => unknown): (specifier: string) => unknown {
    const wrap = this.wrapPackage;
    return wrap ? Object.assign((specifier: string) => wrap(specifier, load(specifier)), load) : load;
  }

  private scopeFor({ file, esm }: CompiledModule, module: ModuleRecord): Record<string, unknown> {
    const loadModule = this.loadModuleFrom(file);
    const require = this.requireFrom(file);
    const staticImport = (specifier: string) => {
      const target = this.targetOf(file, specifier);
      return typeof target === 'string'
        ? this.packagesFor(file).importedOrRequired(target)
        : require(specifier);
    };
    const meta = {
      url: pathToFileURL(file).href,
      filename: file,
      dirname: path.dirname(file),
      main: module === this.main,
    };
    return {
      module,
      exports: module.exports,
      require: this.wrapping(esm ? staticImport : require),
      [REQUIRE_STAND_IN]: require,
      [IMPORT_STAND_IN]: Object.assign((specifier: string) => loadModule(specifier), { meta }),
      __filename: file,
      __dirname: meta.dirname,
      ...loaderGlobals(loadModule),
    };
  }
}
