import path from 'node:path';
import picomatch from 'picomatch/posix';
import { isInside } from '../base/paths';

/** A glob that names a folder stands for all that is in it. */
function matcherOf(globs: readonly string[]): (relative: string) => boolean {
  const plain = globs.map((glob) => glob.replace(/^\.?\/|\/$/g, '') || '**');
  const patterns = plain.flatMap((glob) => [glob, `${glob}/**`]);
  return picomatch(patterns, { dot: true, nonegate: true });
}

/** The `include` and `exclude` of toolcrib.json. */
export class PathFilter {
  private readonly isIncluded: (relative: string) => boolean;
  private readonly isExcluded: (relative: string) => boolean;
  /** The folders that the globs of `include` start with. */
  private readonly bases: string[];
  private readonly isEmpty: boolean;

  constructor(
    private readonly root: string,
    { include, exclude }: { include: readonly string[]; exclude: readonly string[] },
  ) {
    this.isIncluded = matcherOf(include);
    this.isExcluded = matcherOf(exclude);
    this.bases = include
      .map((glob) => path.join(root, picomatch.scan(glob).base))
      .filter((base) => base !== root);
    this.isEmpty = include.length + exclude.length === 0;
  }

  includes(file: string): boolean {
    return this.matches(file, this.isIncluded) && !this.excludes(file);
  }

  excludes(file: string): boolean {
    return this.matches(file, this.isExcluded);
  }

  /** Whether a glob of `include` names a folder on the way to this one, or in it. */
  leadsInto(folder: string): boolean {
    return this.bases.some((base) => isInside(base, folder) || isInside(folder, base));
  }

  private matches(file: string, matcher: (relative: string) => boolean): boolean {
    if (this.isEmpty || !isInside(file, this.root)) return false;
    return matcher(path.relative(this.root, file).split(path.sep).join('/'));
  }
}
