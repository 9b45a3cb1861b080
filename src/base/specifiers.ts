import path from 'node:path';

/** Whether a module specifier names a file rather than a package or a built-in. */
export function isFileSpecifier(specifier: string): boolean {
  return /^(\.\.?([/\\]|$)|file:)/.test(specifier) || path.isAbsolute(specifier);
}

/** `lodash` for `lodash/fp`, and `@scope/name` for `@scope/name/sub`. */
export function packageNameOf(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}

/** A package that throws unless a bundler has left it out of the browser's code. In the sandbox it is empty. */
export const SERVER_ONLY = 'server-only';

/** The globals through which a script loads a module of either type. They are one function. */
export const LOADER_NAMES = ['loadModule', 'importModule', 'importx'];

export function loaderGlobals<Load>(load: Load): Record<string, Load> {
  return Object.fromEntries(LOADER_NAMES.map((name) => [name, load]));
}
