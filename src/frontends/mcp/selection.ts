import path from 'node:path';
import picomatch from 'picomatch/posix';
import { shownPath } from '../../catalog/names';

export interface Selection {
  /** Whether to serve the tool that has these names, and this file unless it is built in. */
  has(names: string[], file?: string): boolean;
  /** False where no tool is served whose name starts in one of these ways. */
  mayHave(starts: string[]): boolean;
}

/** The plain texts, one of which starts whatever the glob matches. */
function startsOf(glob: string): string[] {
  const [, plain = '', choices] = /^(?:\.\/)?([^*?[{(|!@+\\"]*)(?:\{([\w/,-]*,[\w/,-]*)\})?/.exec(glob)!;
  if (glob.includes('|')) return [''];
  return choices ? choices.split(',').map((choice) => plain + choice) : [plain];
}

/** A glob is for a tool's name. One with a slash is also for its file's path in the workspace. */
export function selectionOf(globs: readonly string[], root: string): Selection {
  const matcher = (patterns: string[]) => picomatch(patterns, { dot: true, nonegate: true });
  const isNamed = matcher(globs.filter(Boolean));
  const isPlaced = matcher(
    globs.filter((glob) => glob.includes('/')).map((glob) => glob.replace(/\/$/, '/**')),
  );
  const known = globs.filter(Boolean).flatMap(startsOf);
  return {
    has: (names, file) =>
      names.some((name) => isNamed(name)) ||
      (file !== undefined && isPlaced(shownPath(file, root).replaceAll(path.sep, '/'))),
    mayHave: (starts) =>
      starts.some((start) => known.some((plain) => plain.startsWith(start) || start.startsWith(plain))),
  };
}
