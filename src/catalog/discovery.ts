import fs from 'node:fs';
import path from 'node:path';
import { tryOr } from '../base/errors';
import { FORMATS } from '../formats';
import { isInside } from '../base/paths';
import { isFolder, realPathOf } from '../base/real-path';
import { isSourceFile } from '../formats/recognise';
import { IgnoreRules } from './ignore-rules';

const NEVER_SEARCHED = new Set(['node_modules', '.git']);
const HOMES = FORMATS.flatMap(({ home }) => (home ? [home] : []));

/** A folder on the way down from a root. */
interface SearchedFolder {
  /** As reached, which may be through a link. */
  folder: string;
  /** Undefined within a format's `home`, where git's rules do not count. */
  rules?: IgnoreRules;
  /** An ignored folder, entered only for the `home` in it. */
  passingThrough?: boolean;
}

export interface FoundFile {
  /** As reached. */
  path: string;
  real: string;
}

function entriesOf(folder: string): fs.Dirent[] {
  const entries = tryOr(() => fs.readdirSync(folder, { withFileTypes: true }), []);
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function startAt(folder: string): SearchedFolder {
  const isInHome = HOMES.some((home) => (folder + path.sep).includes(['', ...home, ''].join(path.sep)));
  return { folder, rules: isInHome ? undefined : IgnoreRules.above(folder) };
}

function withOwnRules(place: SearchedFolder, has: (name: string) => boolean): SearchedFolder {
  return { ...place, rules: place.rules?.within(place.folder, has) };
}

function descend(place: SearchedFolder, name: string): SearchedFolder | undefined {
  const { folder: parent, rules, passingThrough } = place;
  const folder = path.join(parent, name);
  if (HOMES.some(([hidden, inner]) => name === inner && path.basename(parent) === hidden)) return { folder };
  if (passingThrough || NEVER_SEARCHED.has(name)) return undefined;
  if (!rules?.ignores(folder, true)) return { folder, rules };
  return HOMES.some(([hidden]) => name === hidden) ? { folder, passingThrough: true } : undefined;
}

function admits(place: SearchedFolder, name: string, isWanted = isSourceFile): boolean {
  const { folder, rules, passingThrough } = place;
  return isWanted(name) && !passingThrough && !rules?.ignores(path.join(folder, name), false);
}

/**
 * Every source file that may be a script, or else every file whose name `isWanted`. Each real folder is searched
 * once, by its own path if it has one.
 */
export function* discover(root: string, isWanted = isSourceFile): Generator<FoundFile> {
  const searched = new Set<string>();
  const direct = [{ place: startAt(root), real: root }];
  const linked: typeof direct = [];
  for (let next = direct.pop(); next; next = direct.pop() ?? linked.pop()) {
    if (searched.has(next.real)) continue;
    searched.add(next.real);
    const entries = entriesOf(next.real);
    const place = withOwnRules(next.place, (name) => entries.some((entry) => entry.name === name));
    for (const entry of entries) {
      const [own, isLink] = [path.join(next.real, entry.name), entry.isSymbolicLink()];
      const real = isLink ? realPathOf(own) : own;
      if (!real) continue;
      if (isLink ? isFolder(real) : entry.isDirectory()) {
        const inner = descend(place, entry.name);
        // A link to a folder above the root would bring in all of the root's neighbours.
        if (inner && !isInside(root, real)) (isLink ? linked : direct).push({ place: inner, real });
      } else if (admits(place, entry.name, isWanted)) {
        yield { path: path.join(place.folder, entry.name), real };
      }
    }
  }
}

/** Whether discover(root) would come to this file, or enter this folder. */
export function isDiscoverable(root: string, file: string, asFolder = false): boolean {
  if (!isInside(file, root)) return false;
  const names = path.relative(root, file).split(path.sep).filter(Boolean);
  let place: SearchedFolder | undefined = startAt(root);
  for (const [position, name] of names.entries()) {
    const { folder }: SearchedFolder = place;
    const here = withOwnRules(place, (entry) => fs.existsSync(path.join(folder, entry)));
    if (position === names.length - 1 && !asFolder) return admits(here, name);
    place = descend(here, name);
    if (!place) return false;
  }
  return asFolder;
}
