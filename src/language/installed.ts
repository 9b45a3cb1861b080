import { createRequire } from 'node:module';
import path from 'node:path';
import { hasCondition, hasPackage, moduleTypeOf } from '../base/installed-packages';
import { foldersUpFrom } from '../base/paths';

/** The nearest folder above a script whose node_modules has this package. */
export function workspaceHolderOf(name: string, file: string): string | undefined {
  return foldersUpFrom(path.dirname(file)).find((folder) => hasPackage(folder, name));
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
