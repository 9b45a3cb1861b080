import fs from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { tryOr } from '../base/errors';
import { statOf } from '../base/real-path';
import { decodeSource } from '../base/text';
import { foldersUpFrom } from '../base/paths';

function linesOf(file: string): string[] {
  return statOf(file)?.isFile() ? tryOr(() => decodeSource(fs.readFileSync(file)).split(/\r?\n/), []) : [];
}

/** Rewrites a line of the .gitignore in `folder` so that it means the same at the top. */
function rebase(line: string, folder: string): string {
  if (!folder || !line.trim() || line.startsWith('#')) return line;
  const negation = line.startsWith('!') ? '!' : '';
  const pattern = line.slice(negation.length);
  const isAnchored = pattern.trimEnd().slice(0, -1).includes('/');
  const prefix = folder.replace(/[\\*?[\]]/g, '\\$&');
  return `${negation}/${prefix}/${isAnchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
}

/** What git ignores within one folder: its own .gitignore and those above it, the deepest deciding. */
export class IgnoreRules {
  private constructor(
    private readonly top: string,
    private readonly matcher?: Ignore,
  ) {}

  /** The rules that reach `folder` from the repository around it. None, if that ignores the folder itself. */
  static above(folder: string): IgnoreRules {
    const upwards = foldersUpFrom(folder);
    const top = upwards.findIndex((at) => fs.existsSync(path.join(at, '.git')));
    let rules = new IgnoreRules(upwards[top] ?? folder);
    for (const ancestor of upwards.slice(1, top + 1).reverse())
      rules = rules.within(ancestor, (name) => fs.existsSync(path.join(ancestor, name)));
    return rules.ignores(folder, true) ? new IgnoreRules(folder) : rules;
  }

  /** The rules for the entries of `folder`, which `has` tells of. A repository of its own starts afresh. */
  within(folder: string, has: (name: string) => boolean): IgnoreRules {
    const outer = has('.git') ? new IgnoreRules(folder).plus(folder, '.git/info/exclude') : this;
    return has('.gitignore') ? outer.plus(folder, '.gitignore') : outer;
  }

  ignores(file: string, isFolder: boolean): boolean {
    const relative = this.matcher && this.relative(file);
    return !!relative && this.matcher.ignores(isFolder ? `${relative}/` : relative);
  }

  private plus(folder: string, name: string): IgnoreRules {
    const lines = linesOf(path.join(folder, name)).map((line) => rebase(line, this.relative(folder)));
    const matcher = ignore({ ignorecase: process.platform !== 'linux', allowRelativePaths: true });
    return new IgnoreRules(this.top, matcher.add(this.matcher ?? []).add(lines));
  }

  /** Every file that is asked about lies below the top, so this needs none of `path.relative`'s work. */
  private relative(file: string): string {
    return file.slice(this.top.length).split(path.sep).filter(Boolean).join('/');
  }
}
