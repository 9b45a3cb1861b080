import path from 'node:path';

/** What a script can import from the workspace, in the order in which an import without an extension tries them. */
export const IMPORTABLE_EXTENSIONS = ['.js', '.ts', '.cjs', '.mjs', '.json', '.cts', '.mts', '.jsx', '.tsx'];

export const SOURCE_EXTENSIONS = IMPORTABLE_EXTENSIONS.filter((extension) => extension !== '.json');

/** Importing any other file would show its text in a syntax error. */
export function isImportable(file: string): boolean {
  return IMPORTABLE_EXTENSIONS.includes(path.extname(file));
}

export function globOf(extensions: readonly string[]): string {
  return `**/*.{${extensions.map((extension) => extension.slice(1)).join(',')}}`;
}

/** JavaScript or TypeScript, declaration files included. */
export function hasSourceExtension(file: string): boolean {
  return SOURCE_EXTENSIONS.includes(path.extname(file));
}

export function isTypeScript(file: string): boolean {
  return hasSourceExtension(file) && path.extname(file).includes('ts');
}

export function isDeclarationFile(file: string): boolean {
  return isTypeScript(file) && path.parse(file).name.endsWith('.d');
}
