import path from 'node:path';

/** A file that the build puts in dist/. The same expression holds from src/ and from a bundle. */
export function shippedFile(...names: string[]): string {
  return path.join(__dirname, '..', 'dist', ...names);
}
