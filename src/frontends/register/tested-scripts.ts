import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { hasSourceExtension } from '../../base/source-files';
import { asCompiledExports, withDefaultAndNamedExports } from '../../processes/guest/loader/interop';
import { Packages } from '../../processes/guest/loader/packages';
import { ToolcribError, tryOr } from '../../base/errors';
import type { LoadRequest } from '../../protocol/script-guest';
import { isFileSpecifier, packageNameOf } from '../../base/specifiers';
import { shippedFile } from '../../shipped';
import { decodeSource } from '../../base/text';
import type { Installation } from './installation';

interface TestedScript extends Installation {
  packages: Packages;
}

/** A cheap check, so that a process is started only for likely files. */
function mayBeScript(file: string): boolean {
  if (!hasSourceExtension(file) || /[\\/]node_modules[\\/]/.test(file) || !fs.existsSync(file)) return false;
  return /\.tool\.\w+$/.test(file) || /\bmeta\b[^]*\bfuncName\b/.test(decodeSource(fs.readFileSync(file)));
}

function packagesAt(file: string, toolbox?: string): Packages {
  const packageFolders = (createRequire(file).resolve.paths('a-package') ?? []).map((modules) =>
    path.dirname(modules),
  );
  return new Packages({ toolbox, packageFolders } as Partial<LoadRequest> as LoadRequest);
}

/** The scripts that a test process has loaded, and the packages of each. */
export class TestedScripts {
  /** For a script's file and for each that it imports. Undefined for any other file that was looked at. */
  private readonly owners = new Map<string, TestedScript | undefined>();

  /** What `require` must give, or undefined to leave it to the test runner. */
  require(from: string, specifier: string): { exports: unknown } | undefined {
    if (isBuiltin(specifier) || /[\\/]node_modules[\\/]/.test(from)) return undefined;
    if (isFileSpecifier(specifier)) return void this.installFor(from, specifier);
    const owner = this.ownerOf(from);
    if (!owner?.declared.includes(packageNameOf(specifier))) return undefined;
    return { exports: this.packagesOf(owner, specifier).require(specifier) };
  }

  /** @param callers the files on the stack, nearest first */
  async loadModule(specifier: string, callers: string[]): Promise<unknown> {
    const [from = path.resolve('test.js')] = callers;
    if (isFileSpecifier(specifier)) {
      const url = new URL(
        specifier.startsWith('file:') ? specifier : pathToFileURL(createRequire(from).resolve(specifier)),
      );
      if (url.pathname.endsWith('.json'))
        return withDefaultAndNamedExports(JSON.parse(decodeSource(fs.readFileSync(url))));
      return withDefaultAndNamedExports(asCompiledExports((await import(url.href)) as object));
    }
    // Outermost first, so that a helper which two scripts share gets the packages of the one that called it.
    const owner = callers.map((file) => this.ownerOf(file)).findLast(Boolean);
    const packages = owner ? this.packagesOf(owner, specifier) : packagesAt(from);
    return withDefaultAndNamedExports((await packages.import(specifier)).exports);
  }

  /** Installs a script's packages when a test file requires it, before any test's time limit starts. */
  private installFor(from: string, specifier: string): void {
    const asTypeScript = path.resolve(path.dirname(from), `${specifier.replace(/\.js$/, '')}.ts`);
    this.ownerOf(tryOr(() => createRequire(from).resolve(specifier), asTypeScript));
  }

  private ownerOf(file: string): TestedScript | undefined {
    if (this.owners.has(file)) return this.owners.get(file);
    this.owners.set(file, undefined);
    if (!mayBeScript(file)) return undefined;
    const printed = execFileSync(process.execPath, [shippedFile('register-install.js'), file], {
      // NODE_OPTIONS may preload toolcrib/register, which the child must not load.
      env: { ...process.env, NODE_OPTIONS: '' },
      encoding: 'utf8',
    });
    const installation = JSON.parse(printed) as Installation;
    if (installation.files.length === 0) return undefined;
    const script = { ...installation, packages: packagesAt(file, installation.toolbox) };
    for (const imported of script.files)
      if (!this.owners.get(imported) && !mayBeScript(imported)) this.owners.set(imported, script);
    this.owners.set(file, script);
    return script;
  }

  /** A failed install fails only the tests that need a package. */
  private packagesOf({ error, packages }: TestedScript, specifier: string): Packages {
    if (error && !isBuiltin(specifier))
      throw ToolcribError.fromInfo({ ...error, message: `${error.message} ${error.hint}` });
    return packages;
  }
}
