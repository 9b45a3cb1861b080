import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { fieldsOf } from '../base/json';
import { foldersUpFrom, isInside } from '../base/paths';
import { realPathOf } from '../base/real-path';
import { isDeclarationFile } from '../base/source-files';
import { isFileSpecifier, packageNameOf } from '../base/specifiers';
import { dependencyProblem } from '../model/dependencies';
import { ProjectFiles } from './files';
import { entryOf, fileAmong, importTargets } from './local-package';
import { catalogRange, monorepoOf, workspaceMember } from './monorepo';
import { mappingOf, type Mapping } from './tsconfig';

const LISTS = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];
const LOCAL_RANGE = /^(?:(?:file|link|portal):|workspace:(?=\.)|(?=\.{1,2}\/))(.*)$/;
const WORKSPACE_RANGE = /^workspace:(?:(@?[^@]+)@)?/;

export interface Fault {
  message: string;
  hint: string;
}

/** A package as a package.json lists it. */
export interface Listed {
  range: string;
  /** The folder of that package.json. */
  folder: string;
}

export interface PackageResolution {
  kind: 'package';
  /** Another than the one asked for, where `imports` say so. */
  specifier: string;
  /** The folder whose node_modules has it, and where it really lies. */
  installed?: { holder: string; real: string };
  /** Set where a registry can supply it. */
  range?: string;
  /** What to say if no install has brought it along. */
  fault?: Fault;
}

export type Resolution = { kind: 'file'; file: string } | PackageResolution | { kind: 'fault'; fault: Fault };

const isInPackages = (file: string) => file.split(path.sep).includes('node_modules');

function fault(specifier: string, cause: string, hint: string): Fault {
  return { message: `Cannot find module '${specifier}': ${cause}.`, hint };
}

/** Says what an import means in the user's project, as TypeScript and the package manager would. Runs nothing. */
export class Resolver {
  readonly files = new ProjectFiles();
  private readonly known = new Map<string, Resolution>();

  /** For a path or a `file:` URL. */
  fileOf(from: string, specifier: string): string | undefined {
    const isUrl = specifier.startsWith('file:');
    return this.files.moduleAt(
      isUrl ? fileURLToPath(specifier) : path.resolve(path.dirname(from), specifier),
    );
  }

  /** For any other specifier but a built-in's. */
  resolve(from: string, specifier: string): Resolution {
    const key = `${path.dirname(from)}\0${specifier}`;
    if (!this.known.has(key)) this.known.set(key, this.resolveAnew(from, specifier));
    return this.known.get(key)!;
  }

  /** In the nearest package.json that lists it. */
  listed(from: string, name: string): Listed | undefined {
    for (const { folder, fields } of this.files.manifestsAbove(from)) {
      const range = LISTS.map((list) => fieldsOf(fields[list])[name]).find((one) => typeof one === 'string');
      if (range === undefined) continue;
      const catalog = /^catalog:(.*)$/.exec(range)?.[1];
      return {
        folder,
        range: (catalog !== undefined && catalogRange(this.files, from, name, catalog)) || range,
      };
    }
    return undefined;
  }

  /** The range at which a registry can supply it, by the nearest package.json that lists it. */
  rangeOf(from: string, name: string): string | undefined {
    const range = this.listed(from, name)?.range;
    return range === undefined || dependencyProblem(name, range) ? undefined : range;
  }

  private resolveAnew(from: string, specifier: string): Resolution {
    const mapping = mappingOf(this.files, from, specifier);
    // Paths into node_modules or to declarations are there for the types.
    for (const place of mapping?.places.filter((one) => !isInPackages(one)) ?? []) {
      const file = this.files.moduleAt(place);
      if (file && !isDeclarationFile(file)) return { kind: 'file', file };
    }
    return specifier.startsWith('#')
      ? this.resolveImports(from, specifier, mapping)
      : this.resolvePackage(from, specifier, mapping);
  }

  private resolveImports(from: string, specifier: string, mapping?: Mapping): Resolution {
    const manifest = this.files.manifestsAbove(from).next().value;
    const targets = manifest ? importTargets(manifest, specifier) : [];
    if (targets[0] && !isFileSpecifier(targets[0])) return this.resolvePackage(from, targets[0]);
    const file = manifest && fileAmong(this.files, manifest.folder, targets);
    if (file) return { kind: 'file', file };
    const cause = targets[0] ? `there is no file ${targets[0]}` : 'no package.json has it under "imports"';
    const hint = 'Check the path, and "imports" in the nearest package.json.';
    return { kind: 'fault', fault: this.unmapped(specifier, mapping) ?? fault(specifier, cause, hint) };
  }

  private resolvePackage(from: string, specifier: string, mapping?: Mapping): Resolution {
    const name = packageNameOf(specifier);
    const installed = this.installed(from, name);
    const folder = installed
      ? !isInPackages(installed.real) && installed.real
      : this.localFolderOf(from, name);
    if (folder) return this.resolveLocal(folder, specifier);
    const range = this.rangeOf(from, name);
    const missing = installed || range !== undefined ? undefined : this.whyMissing(from, specifier, mapping);
    return { kind: 'package', specifier, installed, range, fault: missing };
  }

  private resolveLocal(folder: string, specifier: string): Resolution {
    const file = entryOf(this.files, folder, specifier.slice(packageNameOf(specifier).length + 1));
    if (file) return { kind: 'file', file };
    const hint = 'Build that package, or check "exports" and "main" in its package.json.';
    return { kind: 'fault', fault: fault(specifier, `the package in ${folder} has no file for it`, hint) };
  }

  private installed(from: string, name: string): PackageResolution['installed'] {
    for (const holder of foldersUpFrom(path.dirname(from))) {
      const folder = path.join(holder, 'node_modules', name);
      const real = this.files.snapshotOf(folder).stats && realPathOf(folder);
      if (!real) continue;
      // Read only so that an upgrade is noticed.
      this.files.snapshotOf(path.join(folder, 'package.json'));
      return { holder, real };
    }
    return undefined;
  }

  /** The folder to which an install would link this name. */
  private localFolderOf(from: string, name: string): string | undefined {
    const own = this.files.manifestsAbove(from).next().value;
    if (own?.fields.name === name && own.fields.exports) return own.folder;
    const listed = this.listed(from, name);
    const place = listed && LOCAL_RANGE.exec(listed.range)?.[1];
    if (place) return realPathOf(path.resolve(listed.folder, place));
    const asMember = listed && WORKSPACE_RANGE.exec(listed.range);
    // pnpm links a package only where its range says so.
    if (listed && !asMember && monorepoOf(this.files, from)?.isPnpm) return undefined;
    const member = workspaceMember(this.files, from, asMember?.[1] ?? name);
    return member === own?.folder && !asMember ? undefined : member;
  }

  private unmapped(specifier: string, mapping?: Mapping): Fault | undefined {
    if (!mapping?.pattern || mapping.pattern === '*' || !mapping.places[0]) return undefined;
    const hint = `Check the path, and "${mapping.pattern}" under "paths" in ${mapping.config}.`;
    return fault(specifier, `there is no JavaScript, TypeScript or JSON file at ${mapping.places[0]}`, hint);
  }

  /** Undefined where it may well be a package of a registry that nobody has listed. */
  private whyMissing(from: string, specifier: string, mapping?: Mapping): Fault | undefined {
    const name = packageNameOf(specifier);
    const listed = this.listed(from, name);
    if (listed) {
      const manifest = path.join(listed.folder, 'package.json');
      const cause = `${manifest} asks for ${JSON.stringify(listed.range.replace(/\/\/[^/]*@/, '//'))}`;
      return LOCAL_RANGE.test(listed.range) || WORKSPACE_RANGE.test(listed.range)
        ? fault(
            specifier,
            `${cause}, and that folder is missing`,
            'Restore the folder, or correct that line.',
          )
        : fault(
            specifier,
            `${cause}, which Toolcrib does not install`,
            "Install the project's packages yourself.",
          );
    }
    const unmapped = this.unmapped(specifier, mapping);
    if (unmapped) return unmapped;
    if (name === '~' || dependencyProblem(name, '*')) {
      const hint = 'If it is an alias, add it under "paths" in tsconfig.json.';
      return fault(specifier, 'it is no package, and no tsconfig.json says where it leads', hint);
    }
    const project = this.files.manifestsAbove(from).next().value?.folder;
    const nearby = foldersUpFrom(path.dirname(from))
      .filter((folder, at) => at === 0 || (project && isInside(folder, project)))
      .map((folder) => this.files.moduleAt(path.join(folder, specifier)))
      .find((file) => file && file !== from);
    if (!nearby) return undefined;
    const relative = path.relative(path.dirname(from), nearby).replaceAll(path.sep, '/');
    const meant = relative.startsWith('../') ? relative : `./${relative}`;
    return fault(specifier, 'it is no package', `Import '${meant}', or set "baseUrl" in tsconfig.json.`);
  }
}
