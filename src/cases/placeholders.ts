// `${workspace}` and `${tmp}` keep a case true on every machine. `${$}` is a dollar sign.
import path from 'node:path';
import { mapText } from '../base/json';

export interface PlaceholderFolders {
  workspace: string;
  tmp?: string;
}

const PLACEHOLDER = /\$\{\$\}|\$\{(workspace|tmp)\}((?:\/[^\s"'/$]*)*)/g;
const LOOKS_LIKE_ONE = /\$(?=\{(?:workspace|tmp|\$)\})/g;

export function expand(value: unknown, places: PlaceholderFolders): unknown {
  return mapText(value, (text) =>
    text.replace(PLACEHOLDER, (whole, name: keyof PlaceholderFolders | undefined, rest: string) => {
      if (!name) return '$';
      return places[name] === undefined ? whole : places[name] + rest.replaceAll('/', path.sep);
    }),
  );
}

/** The reverse of `expand`. */
export function collapse(value: unknown, places: PlaceholderFolders): unknown {
  const names = new Map(
    Object.entries(places)
      .filter(([, folder]: [string, string?]) => folder && path.dirname(folder) !== folder)
      .map(([name, folder]: [string, string]) => [folder, name]),
  );
  const folders = [...names.keys()]
    .sort((a, b) => b.length - a.length)
    .map((folder) => folder.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const tail = path.sep === '\\' ? String.raw`(?:\\[^\s"'\\$]*)*` : '';
  // Whole folders only: neither /srv/app-2 nor /old/srv/app is /srv/app.
  const folder = new RegExp(
    String.raw`(?<![\p{L}\p{N}_.-])(${folders.join('|') || '(?!)'})(?!\.?[\p{L}\p{N}_-])(${tail})`,
    'gu',
  );
  return mapText(value, (text) =>
    text
      .replace(LOOKS_LIKE_ONE, () => '${$}')
      .replace(
        folder,
        (_, found: string, rest: string) => `\${${names.get(found)}}${rest.replaceAll('\\', '/')}`,
      ),
  );
}
