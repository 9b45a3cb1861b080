import path from 'node:path';
import {
  resolveExports,
  resolveImports,
  type PathConditions,
  type PathConditionsMap,
} from 'resolve-pkg-maps';
import { tryOr } from '../base/errors';
import { isDeclarationFile } from '../base/source-files';
import type { Manifest, ProjectFiles } from './files';

const BUILT = ['node', 'import', 'require'];
/** What a package that is not built may still have. */
const CONDITIONS = [BUILT, ['source', 'development', ...BUILT], ['types', ...BUILT]];
const BUILD_FOLDER = /^(?:\.\/)?(?:dist|build|lib|out)\/(?:(?:esm|cjs|src)\/)?(.*?)(?:\.[cm]?js)?$/;

function targetsOf(resolve: (conditions: string[]) => string[]): string[] {
  return CONDITIONS.flatMap((conditions) => tryOr(() => resolve(conditions), []));
}

/** The first target that exists, or else the source from which one would be built. */
export function fileAmong(files: ProjectFiles, folder: string, targets: string[]): string | undefined {
  const sources = targets.map((target) => target.replace(BUILD_FOLDER, 'src/$1'));
  for (const target of [...targets, ...sources]) {
    const file = files.moduleAt(path.join(folder, target));
    if (file && !isDeclarationFile(file)) return file;
  }
  return undefined;
}

/** The file that a package of the user's own offers at `subpath`, which is empty for the package itself. */
export function entryOf(files: ProjectFiles, folder: string, subpath: string): string | undefined {
  const { exports, main, module, source, types } = files.manifestIn(folder)?.fields ?? {};
  const targets = exports
    ? targetsOf((conditions) => resolveExports(exports as PathConditions, subpath, conditions))
    : subpath
      ? [subpath]
      : [main, module, source, types, 'index', 'src/index'].filter((one) => typeof one === 'string');
  return fileAmong(files, folder, targets);
}

/** What a package.json's `imports` give for a `#name`: paths from its folder, or another package. */
export function importTargets({ fields }: Manifest, specifier: string): string[] {
  return targetsOf((conditions) =>
    resolveImports(fields.imports as PathConditionsMap, specifier, conditions),
  );
}
