// What Node makes of installed packages, by their package.json files. The sandbox and the checker must agree on it.
import fs from 'node:fs';
import path from 'node:path';
import { tryOr, systemCodeOf } from './errors';
import { isRecord } from './json';
import { packageNameOf } from './specifiers';

/** The package.json in a folder. */
export function manifestIn(folder: string): Record<string, unknown> | undefined {
  const file = path.join(folder, 'package.json');
  const read = (): unknown => fs.statSync(file).isFile() && JSON.parse(fs.readFileSync(file, 'utf8'));
  const manifest = tryOr(read, undefined);
  return isRecord(manifest) ? manifest : undefined;
}

export function hasPackage(folder: string, name: string): boolean {
  return fs.existsSync(path.join(folder, 'node_modules', name));
}

function isEsmFile(file: string): boolean {
  if (!file.endsWith('.js')) return file.endsWith('.mjs');
  let folder = path.dirname(file);
  for (; path.basename(folder) !== 'node_modules'; folder = path.dirname(folder)) {
    const manifest = manifestIn(folder);
    if (manifest || folder === path.dirname(folder)) return manifest?.type === 'module';
  }
  return false;
}

/**
 * How a specifier is loaded: `esm` with `import()`, and `unexported` if `require` has no entry for it,
 * in which case `import()` may have one. Runs nothing, and throws where the package has no such file.
 */
export function moduleTypeOf(
  specifier: string,
  { resolve }: NodeJS.Require,
): 'commonjs' | 'esm' | 'unexported' {
  try {
    return isEsmFile(resolve(specifier)) ? 'esm' : 'commonjs';
  } catch (error) {
    if (systemCodeOf(error) === 'ERR_PACKAGE_PATH_NOT_EXPORTED') return 'unexported';
    throw error;
  }
}

/** Whether a package's `exports` use a condition. With `module-sync`, it points `require` at its ES build on purpose. */
export function hasCondition(
  specifier: string,
  holder: string,
  condition: 'import' | 'module-sync',
): boolean {
  const manifest = manifestIn(path.join(holder, 'node_modules', packageNameOf(specifier)));
  return JSON.stringify(manifest?.exports ?? '').includes(`"${condition}"`);
}
