import path from 'node:path';

/** Whether `candidate` is `folder` or lies below it. Both are absolute and normalised. */
export function isInside(candidate: string, folder: string): boolean {
  const [inner, outer] =
    path.sep === '\\' ? [candidate.toLowerCase(), folder.toLowerCase()] : [candidate, folder];
  if (!inner.startsWith(outer)) return false;
  return inner.length === outer.length || outer.endsWith(path.sep) || inner[outer.length] === path.sep;
}

export function isInsideAny(candidate: string, folders: readonly string[]): boolean {
  return folders.some((folder) => isInside(candidate, folder));
}

/** The fewest of `paths` that cover them all. */
export function outermost(paths: readonly string[]): string[] {
  const kept: string[] = [];
  for (const candidate of [...paths].sort((a, b) => a.length - b.length)) {
    if (!isInsideAny(candidate, kept)) kept.push(candidate);
  }
  return kept;
}

/** A folder and each one above it, the nearest first. */
export function foldersUpFrom(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)];
}
