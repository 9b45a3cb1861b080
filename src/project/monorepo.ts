import fs from 'node:fs';
import path from 'node:path';
import type * as Yaml from 'js-yaml';
import { tryOr } from '../base/errors';
import { manifestIn } from '../base/installed-packages';
import { fieldsOf, listOf } from '../base/json';
import { foldersUpFrom } from '../base/paths';
import { realPathOf } from '../base/real-path';
import type { ProjectFiles, Settings } from './files';

/** How far a `**` is followed. */
const MAX_DEPTH = 5;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- only a pnpm monorepo needs it
const yaml = () => require('js-yaml') as typeof Yaml;

interface Monorepo {
  folder: string;
  /** In the shape of pnpm-workspace.yaml: `packages`, `catalog` and `catalogs`. */
  settings: Settings;
  isPnpm: boolean;
}

export function monorepoOf(files: ProjectFiles, from: string): Monorepo | undefined {
  for (const folder of foldersUpFrom(path.dirname(from))) {
    const text = files.textOf(path.join(folder, 'pnpm-workspace.yaml'));
    const own = text && fieldsOf(tryOr(() => yaml().load(text), undefined));
    if (own) return { folder, settings: own, isPnpm: true };
    const { workspaces, catalog, catalogs } = files.manifestIn(folder)?.fields ?? {};
    const given = Array.isArray(workspaces) ? { packages: workspaces } : fieldsOf(workspaces);
    if (workspaces) return { folder, settings: { catalog, catalogs, ...given }, isPnpm: false };
  }
  return undefined;
}

function subfoldersOf(folder: string): string[] {
  return tryOr(() => fs.readdirSync(folder, { withFileTypes: true }), [])
    .filter((entry) => entry.isDirectory() && entry.name !== 'node_modules' && !entry.name.startsWith('.'))
    .map(({ name }) => path.join(folder, name));
}

/** The folders that a glob may mean. A part with a `*` is taken for any name: the package's own name decides. */
function* foldersAt(folder: string, [part, ...rest]: string[], depth = 0): Generator<string> {
  if (part === undefined) yield folder;
  else if (!part.includes('*')) yield* foldersAt(path.join(folder, part), rest, depth);
  else {
    if (part === '**') yield* foldersAt(folder, rest, depth);
    for (const inner of depth < MAX_DEPTH ? subfoldersOf(folder) : [])
      yield* foldersAt(inner, part === '**' ? [part, ...rest] : rest, depth + 1);
  }
}

/** The folder of the package of this name, in the monorepo around `from`. */
export function workspaceMember(files: ProjectFiles, from: string, name: string): string | undefined {
  const monorepo = monorepoOf(files, from);
  for (const glob of listOf(monorepo?.settings.packages)) {
    if (typeof glob !== 'string' || glob.startsWith('!')) continue;
    for (const folder of foldersAt(monorepo!.folder, glob.split('/')))
      if (manifestIn(folder)?.name === name) return realPathOf(folder);
  }
  return undefined;
}

/** The range that `catalog:` or `catalog:NAME` stands for. */
export function catalogRange(
  files: ProjectFiles,
  from: string,
  name: string,
  catalog: string,
): string | undefined {
  const settings = monorepoOf(files, from)?.settings ?? {};
  const isDefault = catalog === '' || catalog === 'default';
  const ranges = (isDefault && settings.catalog) || fieldsOf(settings.catalogs)[catalog || 'default'];
  const range = fieldsOf(ranges)[name];
  return typeof range === 'string' || typeof range === 'number' ? String(range) : undefined;
}
