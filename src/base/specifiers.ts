import path from 'node:path';

/** Whether a module specifier names a file rather than a package or a built-in. */
export function isFileSpecifier(specifier: string): boolean {
  return /^(\.\.?([/\\]|$)|file:)/.test(specifier) || path.isAbsolute(specifier);
}

/** `lodash` for `lodash/fp`, and `@scope/name` for `@scope/name/sub`. */
export function packageNameOf(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}
