import fs from 'node:fs';
import path from 'node:path';
import { tryOr } from '../base/errors';
import { FORMATS } from '../formats';
import { isInside } from '../base/paths';
import { isFolder, realPathOf } from '../base/real-path';
import { isSourceFile } from '../formats/recognise';
import { IgnoreRules } from './ignore-rules';
import type { PathFilter } from './path-filter';

const NEVER_SEARCHED = new Set(['node_modules', '.git']);
const HOMES = FORMATS.flatMap(({ home }) => (home ? [home] : []));

/** A folder on the way down from a root. */
interface SearchedFolder {
  /** As reached, which may be through a link. */
  folder: string;
  /** Undefined within a format's `home`, where git's rules do not count. */
  rules?: IgnoreRules;
  /** An ignored folder, entered only for the `home` in it, or for what toolcrib.json includes. */
  passingThrough?: boolean;
  filter?: PathFilter;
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

function startAt(folder: string, filter?: PathFilter): SearchedFolder {
  const isInHome = HOMES.some((home) => (folder + path.sep).includes(['', ...home, ''].join(path.sep)));
  return { folder, filter, rules: isInHome ? undefined : IgnoreRules.above(folder) };
}

function withOwnRules(place: SearchedFolder, has: (name: string) => boolean): SearchedFolder {
  return { ...place, rules: place.rules?.within(place.folder, has) };
}

function descend(place: SearchedFolder, name: string): SearchedFolder | undefined {
  const { folder: parent, rules, passingThrough, filter } = place;
  const folder = path.join(parent, name);
  if (filter?.excludes(folder)) return undefined;
  if (HOMES.some(([hidden, inner]) => name === inner && path.basename(parent) === hidden))
    return { folder, filter };
  if (NEVER_SEARCHED.has(name)) return undefined;
  if (!passingThrough && !rules?.ignores(folder, true)) return { folder, rules, filter };
  const leadsOn = (!passingThrough && HOMES.some(([hidden]) => name === hidden)) || filter?.leadsInto(folder);
  return leadsOn ? { folder, filter, passingThrough: true } : undefined;
}

function admits(place: SearchedFolder, name: string, isWanted = isSourceFile): boolean {
  const { folder, rules, passingThrough, filter } = place;
  if (!isWanted(name)) return false;
  const file = path.join(folder, name);
  if (filter?.excludes(file)) return false;
  return (!passingThrough && !rules?.ignores(file, false)) || !!filter?.includes(file);
}

/**
 * Every source file that may be a script, or else every file whose name `isWanted`. Each real folder is searched
 * once, by its own path if it has one.
 */
export function* discover(root: string, isWanted = isSourceFile, filter?: PathFilter): Generator<FoundFile> {
  const searched = new Set<string>();
  const direct = [{ place: startAt(root, filter), real: root }];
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
export function isDiscoverable(root: string, file: string, asFolder = false, filter?: PathFilter): boolean {
  if (!isInside(file, root)) return false;
  const names = path.relative(root, file).split(path.sep).filter(Boolean);
  let place: SearchedFolder | undefined = startAt(root, filter);
  for (const [position, name] of names.entries()) {
    const { folder }: SearchedFolder = place;
    const here = withOwnRules(place, (entry) => fs.existsSync(path.join(folder, entry)));
    if (position === names.length - 1 && !asFolder) return admits(here, name);
    place = descend(here, name);
    if (!place) return false;
  }
  return asFolder;
}
