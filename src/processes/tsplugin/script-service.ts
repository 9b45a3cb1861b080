import path from 'node:path';
import type ts from 'typescript';
import { DECLARATION_FILE, globalDeclarationsFile } from '../../language/assist/declarations';
import { packageNameOf } from '../../base/specifiers';
import { shippedFile } from '../../shipped';
import type { Reading } from './reading';

export interface ServerContext {
  typescript: typeof ts;
  project: ts.server.Project;
  /** Apart from the server's own, which holds each script's real text under the same name. */
  registry: ts.DocumentRegistry;
}

const slashed = (file: string) => file.replaceAll(path.sep, '/');

/**
 * A language service for one script, which sees its annotated text, the sandbox's globals and its toolbox.
 * The project's own service sees none of these, so nothing changes for any other file.
 */
export class ScriptService {
  readonly service: ts.LanguageService;
  /** Exists only here. It lies beside the script, so that relative specifiers hold. */
  readonly ownDeclarations: string;
  private readonly globals = slashed(globalDeclarationsFile());

  constructor(
    private readonly server: ServerContext,
    readonly file: string,
    readonly toolbox: string | undefined,
    public reading: Reading,
  ) {
    this.ownDeclarations = `${file}.toolcrib.d.ts`;
    this.service = server.typescript.createLanguageService(this.host(), server.registry);
  }

  private host(): ts.LanguageServiceHost {
    const { typescript, project } = this.server;
    const { host: disk } = project.projectService;
    return {
      getCompilationSettings: () => this.options(),
      getScriptFileNames: () => this.roots(),
      getScriptVersion: (file) => this.versionOf(file),
      getScriptSnapshot: (file) => {
        const text = this.virtualText(file);
        if (text !== undefined) return typescript.ScriptSnapshot.fromString(text);
        const open = this.openFile(file)?.getSnapshot();
        const contents = open ? open.getText(0, open.getLength()) : disk.readFile(file);
        return contents === undefined ? undefined : typescript.ScriptSnapshot.fromString(contents);
      },
      getCancellationToken: () => project.getCancellationToken(),
      getCurrentDirectory: () => project.getCurrentDirectory(),
      getDefaultLibFileName: (options) =>
        path.posix.join(
          path.dirname(project.getDefaultLibFileName()),
          typescript.getDefaultLibFileName(options),
        ),
      useCaseSensitiveFileNames: () => disk.useCaseSensitiveFileNames,
      fileExists: (file) => file === this.ownDeclarations || disk.fileExists(file),
      readFile: (file) => disk.readFile(file),
      directoryExists: (folder) => disk.directoryExists(folder),
      getDirectories: (folder) => disk.getDirectories(folder),
      readDirectory: (...args) => disk.readDirectory(...args),
      realpath: (file) => disk.realpath?.(file) ?? file,
      resolveModuleNameLiterals: (literals, from, _redirected, options, source) =>
        literals.map((literal) =>
          this.resolve(
            literal.text,
            from,
            options,
            typescript.getModeForUsageLocation(source, literal, options),
          ),
        ),
    };
  }

  /** The project's strictness, with modules and syntax as the sandbox takes them. */
  private options(): ts.CompilerOptions {
    const { typescript, project } = this.server;
    const { lib, types, ...options } = project.getCompilationSettings();
    return {
      ...options,
      ...(lib && { lib: [...lib, 'lib.es2023.d.ts'] }),
      ...(/\.[cm]?jsx?$/.test(this.file) && { maxNodeModuleJsDepth: 2 }),
      types: types?.filter((name) => name !== 'node'),
      target: typescript.ScriptTarget.ES2023 ?? typescript.ScriptTarget.ES2022,
      module: typescript.ModuleKind.Preserve ?? typescript.ModuleKind.ESNext,
      moduleResolution: typescript.ModuleResolutionKind.Bundler,
      moduleDetection: typescript.ModuleDetectionKind.Force,
      allowJs: true,
      allowImportingTsExtensions: true,
      esModuleInterop: true,
      resolveJsonModule: true,
      preserveSymlinks: false,
      composite: false,
      declaration: false,
      noEmit: true,
    };
  }

  private roots(): string[] {
    const { typescript, project } = this.server;
    const { host } = project.projectService;
    const ambient = project.getRootFiles().filter((file) => /\.d\.[cm]?ts$/.test(file));
    const installed = typescript.resolveTypeReferenceDirective('node', this.file, {}, host);
    const node =
      installed.resolvedTypeReferenceDirective?.resolvedFileName ??
      slashed(shippedFile('typings', 'node', 'index.d.ts'));
    return [node, ...ambient, this.globals, this.ownDeclarations, this.file];
  }

  private virtualText(file: string): string | undefined {
    if (file === this.file) return this.reading.annotated.text;
    if (file === this.ownDeclarations) return this.reading.declarations;
    // The copy that was written for `tsc` repeats the globals, and may be out of date.
    return file !== this.globals && file.endsWith(`/${DECLARATION_FILE}`) ? '' : undefined;
  }

  private openFile(file: string): ts.server.ScriptInfo | undefined {
    const info = this.server.project.projectService.getScriptInfo(file);
    return info?.isScriptOpen() ? info : undefined;
  }

  private versionOf(file: string): string {
    const { project } = this.server;
    const text = this.virtualText(file);
    // With the project's version, so that an import is looked up again once its file appears.
    if (text !== undefined) return `${project.getProjectVersion()} ${text}`;
    const saved = project.projectService.host.getModifiedTime?.(file)?.getTime();
    return `${saved} ${this.openFile(file)?.getLatestVersion()}`;
  }

  private resolve(
    specifier: string,
    from: string,
    options: ts.CompilerOptions,
    mode: ts.ResolutionMode,
  ): ts.ResolvedModuleWithFailedLookupLocations {
    const { typescript, project } = this.server;
    const { host, typingsInstaller } = project.projectService as ts.server.ProjectService & {
      typingsInstaller?: ts.server.ITypingsInstaller;
    };
    const resolveFrom = (file: string) =>
      typescript.resolveModuleName(specifier, slashed(file), options, host, undefined, undefined, mode);
    if (specifier === 'undici-types' && from.startsWith(slashed(shippedFile('typings')))) {
      const resolvedFileName = slashed(shippedFile('typings', specifier, 'index.d.ts'));
      return { resolvedModule: { resolvedFileName, extension: typescript.Extension.Dts } };
    }
    if (from.includes('/node_modules/') || specifier.startsWith('.')) return resolveFrom(from);

    // The toolbox has what runs. Where that has no types, the project or the editor may have its @types package.
    const isDeclared = this.reading.packages.includes(packageNameOf(specifier));
    const acquired = typingsInstaller?.globalTypingsCacheLocation;
    const found = [
      ...(isDeclared && this.toolbox ? [path.join(this.toolbox, 'index.js')] : []),
      from,
      ...(isDeclared && acquired ? [path.join(acquired, 'index.js')] : []),
    ]
      .map(resolveFrom)
      .filter(({ resolvedModule }) => resolvedModule);
    const typed = found.find(({ resolvedModule }) => /ts$/.test(resolvedModule!.extension));
    return typed ?? found[0] ?? { resolvedModule: undefined };
  }
}
