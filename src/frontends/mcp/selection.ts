import path from 'node:path';
import ignore from 'ignore';
import { shownPath } from '../../catalog/names';

/** Whether to serve the tool that has these names, and this file unless it is built in. */
export type Selection = (names: string[], file?: string) => boolean;

function withoutBraces(glob: string): string[] {
  const [whole, choices] = /\{([^{}]*)\}/.exec(glob) ?? [];
  return whole ? choices!.split(',').flatMap((one) => withoutBraces(glob.replace(whole, () => one))) : [glob];
}

/** A glob with a slash is for the file's path in the workspace, and any other for the tool's name. */
export function selectionOf(globs: readonly string[], root: string): Selection {
  const all = globs.flatMap(withoutBraces);
  const matcher = (patterns: string[]) => {
    const rules = ignore({ ignorecase: false }).add(patterns);
    return (text: string) => ignore.isPathValid(text) && rules.ignores(text);
  };
  const isNamed = matcher(all.filter((glob) => !glob.includes('/')));
  const isPlaced = matcher(
    all.filter((glob) => glob.includes('/')).map((glob) => glob.replace(/^\.\//, '/')),
  );
  return (names, file) =>
    names.some((name) => !name.includes('/') && isNamed(name)) ||
    (file !== undefined && isPlaced(shownPath(file, root).replaceAll(path.sep, '/')));
}
