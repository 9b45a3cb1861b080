import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { systemCodeOf } from '../base/errors';
import { isRecord } from '../base/json';
import { isInside } from '../base/paths';
import { packageNameOf } from '../base/specifiers';

/** The package.json in a folder. */
export function manifestIn(folder: string): Record<string, unknown> | undefined {
  try {
    const file = path.join(folder, 'package.json');
    const manifest: unknown = fs.statSync(file).isFile() && JSON.parse(fs.readFileSync(file, 'utf8'));
    return isRecord(manifest) ? manifest : undefined;
  } catch {
    return undefined;
  }
}

export function hasPackage(folder: string, name: string): boolean {
  return fs.existsSync(path.join(folder, 'node_modules', name));
}

/** The folder between a script and the root whose node_modules has this package. */
export function workspaceHolderOf(name: string, file: string, root: string): string | undefined {
  for (let folder = path.dirname(file); ; folder = path.dirname(folder)) {
    if (hasPackage(folder, name)) return folder;
    if (folder === root || !isInside(folder, root)) return undefined;
  }
}

/** Whether `require` in a script refuses this specifier, given the folder that holds its node_modules. */
export function isEsmOnly(specifier: string, holder: string): boolean {
  const { exports = '' } = manifestIn(path.join(holder, 'node_modules', packageNameOf(specifier))) ?? {};
  if (JSON.stringify(exports).includes('"module-sync"')) return false;
  let entry: string;
  try {
    // Resolving reads package.json files, and runs nothing.
    entry = createRequire(path.join(holder, 'script.cjs')).resolve(specifier);
  } catch (thrown) {
    return (
      systemCodeOf(thrown) === 'ERR_PACKAGE_PATH_NOT_EXPORTED' && JSON.stringify(exports).includes('"import"')
    );
  }
  if (!entry.endsWith('.js')) return entry.endsWith('.mjs');
  for (let folder = path.dirname(entry); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    const manifest = manifestIn(folder);
    if (manifest || path.basename(folder) === 'node_modules') return manifest?.type === 'module';
  }
  return false;
}
