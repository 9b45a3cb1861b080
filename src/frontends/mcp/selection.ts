import path from 'node:path';
import picomatch from 'picomatch/posix';
import { shownPath } from '../../catalog/names';

/** A tool's names, and its file unless it is built in. */
export type NamedTool = [names: string[], file?: string];

export interface Selection {
  /** Whether to serve this tool. */
  has(...tool: NamedTool): boolean;
  /** False where no tool is served whose name starts in one of these ways. */
  mayHave(starts: string[]): boolean;
  /** A warning for each glob that matches none of these tools. */
  warningsFor?(tools: NamedTool[]): string[];
}

/** The plain texts, one of which starts whatever the glob matches. */
function startsOf(glob: string): string[] {
  const [, plain = '', choices] = /^(?:\.\/)?([^*?[{(|!@+\\"]*)(?:\{([\w/,-]*,[\w/,-]*)\})?/.exec(glob)!;
  if (glob.includes('|')) return [''];
  return choices ? choices.split(',').map((choice) => plain + choice) : [plain];
}

/** A glob is for a tool's name. One with a slash is also for its file's path in the workspace. */
function matcherOf(glob: string, root: string): Selection['has'] {
  const options = { dot: true, nonegate: true };
  const [isNamed, isPlaced] = [picomatch(glob, options), picomatch(glob.replace(/\/$/, '/**'), options)];
  return (names, file) =>
    names.some((name) => isNamed(name)) ||
    (glob.includes('/') && file !== undefined && isPlaced(shownPath(file, root).replaceAll(path.sep, '/')));
}

export function selectionOf(globs: readonly string[], root: string): Selection {
  const matchers = globs.filter(Boolean).map((glob) => ({ glob, matches: matcherOf(glob, root) }));
  const known = matchers.flatMap(({ glob }) => startsOf(glob));
  return {
    has: (names, file) => matchers.some(({ matches }) => matches(names, file)),
    mayHave: (starts) =>
      starts.some((start) => known.some((plain) => plain.startsWith(start) || start.startsWith(plain))),
    warningsFor: (tools) =>
      matchers
        .filter(({ matches }) => !tools.some((tool) => matches(...tool)))
        .map(({ glob }) => `No tool matches --only "${glob}". \`toolcrib list\` shows their names.`),
  };
}
