import type ts from 'typescript';
import { touches, type Span } from '../../authoring/findings';
import type { Scripts } from './scripts';

type Renaming = Pick<ts.LanguageService, 'getRenameInfo' | 'findRenameLocations'>;

const textSpanOf = ({ start, end }: Span) => ({ start, length: end - start });

/** `export { fresh as old }` and `{ old: fresh }` leave the exported name as it was. */
function keepsOuterName({ prefixText, suffixText }: ts.RenameLocation): boolean {
  return !!suffixText?.startsWith(' as ') || !!prefixText?.endsWith(': ');
}

/** Makes `funcName` one more place where its function's name is written. */
export function renaming(own: ts.LanguageService, scripts: Scripts): Renaming {
  const referencesIn = (file: string) =>
    scripts.readingOf(file)?.outlines.flatMap(({ entryReference }) => entryReference ?? []) ?? [];
  const pairAt = (file: string, position: number) =>
    referencesIn(file).find(({ from }) => touches(from, position));
  return {
    getRenameInfo(file, position, preferences) {
      const pair = pairAt(file, position);
      const info = own.getRenameInfo(file, pair?.to.start ?? position, preferences);
      return pair && info.canRename ? { ...info, triggerSpan: textSpanOf(pair.from) } : info;
    },

    findRenameLocations(file, position, inStrings, inComments, given?: ts.UserPreferences | boolean) {
      const pair = pairAt(file, position);
      // From funcName, the function itself is renamed rather than given an alias.
      const preferences = (
        pair ? { providePrefixAndSuffixTextForRename: false } : given
      ) as ts.UserPreferences;
      const start = pair?.to.start ?? position;
      const found = own.findRenameLocations(file, start, inStrings, inComments, preferences);
      if (!found) return undefined;
      const references = [...new Set(found.map(({ fileName }) => fileName))].flatMap((fileName) => {
        const at = ({ start }: Span) =>
          found.find((place) => place.fileName === fileName && place.textSpan.start === start);
        return referencesIn(fileName).flatMap(({ from, to }) => {
          const renamed = at(to);
          return !renamed || keepsOuterName(renamed) || at(from)
            ? []
            : { fileName, textSpan: textSpanOf(from) };
        });
      });
      return [...found, ...references];
    },
  };
}
