import path from 'node:path';
import { fieldsOf, isRecord, listOf } from '../base/json';
import { foldersUpFrom } from '../base/paths';
import { realPathOf } from '../base/real-path';
import { isFileSpecifier, packageNameOf } from '../base/specifiers';
import type { ProjectFiles } from './files';
import { workspaceMember } from './monorepo';

const NAMES = ['tsconfig.json', 'jsconfig.json'];

/** The options that decide what an import means, each with the folder of the file that set it. */
interface Options {
  baseUrl?: { value: string; folder: string };
  paths?: { value: Record<string, unknown>; folder: string };
}

export interface Mapping {
  config: string;
  /** The key of `paths` that fits, if one does. */
  pattern?: string;
  /** Absolute, in the order in which to try them. */
  places: string[];
}

function configAt(files: ProjectFiles, base: string): string | undefined {
  const found = [base, `${base}.json`, path.join(base, NAMES[0]!)].find((file) => files.settingsIn(file));
  return found && realPathOf(found);
}

/** Undefined for one in a package that is not installed, which seldom has paths for the project. */
function extendedBy(files: ProjectFiles, config: string, specifier: unknown): string | undefined {
  if (typeof specifier !== 'string') return undefined;
  const folder = path.dirname(config);
  if (isFileSpecifier(specifier)) return configAt(files, path.resolve(folder, specifier));
  for (const above of foldersUpFrom(folder)) {
    const installed = configAt(files, path.join(above, 'node_modules', specifier));
    if (installed) return installed;
  }
  const name = packageNameOf(specifier);
  const member = workspaceMember(files, config, name);
  return member && configAt(files, path.join(member, specifier.slice(name.length)));
}

function optionsOf(files: ProjectFiles, config: string | undefined, seen = new Set<string>()): Options {
  if (!config || seen.has(config)) return {};
  seen.add(config);
  const settings = files.settingsIn(config) ?? {};
  const options: Options = {};
  for (const specifier of [settings.extends].flat())
    Object.assign(options, optionsOf(files, extendedBy(files, config, specifier), seen));
  const { baseUrl, paths } = fieldsOf(settings.compilerOptions);
  const folder = path.dirname(config);
  if (typeof baseUrl === 'string') options.baseUrl = { value: baseUrl, folder };
  if (isRecord(paths)) options.paths = { value: paths, folder };
  return options;
}

/** A project may keep its options in a file beside tsconfig.json, such as tsconfig.app.json, and only refer to it. */
function projectOptions(files: ProjectFiles, config: string): Options {
  const own = optionsOf(files, config);
  if (own.paths) return own;
  const folder = path.dirname(config);
  const referred = listOf(files.settingsIn(config)?.references)
    .map((reference) => configAt(files, path.resolve(folder, String(fieldsOf(reference).path))))
    .filter((file) => file && path.dirname(file) === folder);
  return referred.map((file) => optionsOf(files, file)).find(({ paths }) => paths) ?? own;
}

/** An exact key wins, and then the one with the most before its `*`. */
function bestPattern(patterns: string[], specifier: string): { pattern: string; star: string } | undefined {
  if (patterns.includes(specifier)) return { pattern: specifier, star: '' };
  for (const pattern of patterns.toSorted((a, b) => b.indexOf('*') - a.indexOf('*'))) {
    const [before = '', after] = pattern.split('*');
    const rest = specifier.slice(before.length);
    if (after !== undefined && specifier.startsWith(before) && rest.endsWith(after))
      return { pattern, star: rest.slice(0, rest.length - after.length) };
  }
  return undefined;
}

/** Where the tsconfig.json or jsconfig.json nearest to `from` says that a specifier may lead. */
export function mappingOf(files: ProjectFiles, from: string, specifier: string): Mapping | undefined {
  const config = foldersUpFrom(path.dirname(from))
    .flatMap((folder) => NAMES.map((name) => path.join(folder, name)))
    .find((file) => files.settingsIn(file));
  if (!config) return undefined;
  const { baseUrl, paths } = projectOptions(files, config);
  const locate = (folder: string, place: string) =>
    path.resolve(
      folder,
      place.replace(/^\$\{configDir\}/, () => path.dirname(config)),
    );
  const base = baseUrl && locate(baseUrl.folder, baseUrl.value);
  const match = paths && bestPattern(Object.keys(paths.value), specifier);
  const mapped = match
    ? listOf(paths.value[match.pattern]).map((target) =>
        locate(
          base ?? paths.folder,
          String(target).replace('*', () => match.star),
        ),
      )
    : [];
  return {
    config,
    pattern: match?.pattern,
    places: [...mapped, ...(base ? [path.join(base, specifier)] : [])],
  };
}
