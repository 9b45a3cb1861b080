import { createRequire } from 'node:module';
import path from 'node:path';
import { hasCondition, hasPackage, moduleTypeOf } from '../base/installed-packages';
import { isInside } from '../base/paths';

/** The folder between a script and the root whose node_modules has this package. */
export function workspaceHolderOf(name: string, file: string, root: string): string | undefined {
  for (let folder = path.dirname(file); ; folder = path.dirname(folder)) {
    if (hasPackage(folder, name)) return folder;
    if (folder === root || !isInside(folder, root)) return undefined;
  }
}

/** Whether `require` in a script refuses this specifier, given the folder that holds its node_modules. */
export function isEsmOnly(specifier: string, holder: string): boolean {
  if (hasCondition(specifier, holder, 'module-sync')) return false;
  try {
    const type = moduleTypeOf(specifier, createRequire(path.join(holder, 'script.cjs')));
    return type === 'unexported' ? hasCondition(specifier, holder, 'import') : type === 'esm';
  } catch {
    return false;
  }
}
