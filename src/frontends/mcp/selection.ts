import path from 'node:path';
import picomatch from 'picomatch/posix';
import { shownPath } from '../../catalog/names';

/** Whether to serve the tool that has these names, and this file unless it is built in. */
export type Selection = (names: string[], file?: string) => boolean;

/** A glob is for a tool's name. One with a slash is also for its file's path in the workspace. */
export function selectionOf(globs: readonly string[], root: string): Selection {
  const matcher = (patterns: string[]) => picomatch(patterns, { dot: true, nonegate: true });
  const isNamed = matcher(globs.filter(Boolean));
  const isPlaced = matcher(
    globs.filter((glob) => glob.includes('/')).map((glob) => glob.replace(/\/$/, '/**')),
  );
  return (names, file) =>
    names.some((name) => isNamed(name)) ||
    (file !== undefined && isPlaced(shownPath(file, root).replaceAll(path.sep, '/')));
}
