import type ts from 'typescript';
import { entryOf, touches, type Span } from '../../language/assist/parts';
import type { Scripts } from './scripts';

type Renaming = Pick<ts.LanguageService, 'getRenameInfo' | 'findRenameLocations'>;

const textSpanOf = ({ start, end }: Span) => ({ start, length: end - start });

/** `export { fresh as old }` and `{ old: fresh }` leave the exported name as it was. */
function keepsOuterName({ prefixText, suffixText }: ts.RenameLocation): boolean {
  return !!suffixText?.startsWith(' as ') || !!prefixText?.endsWith(': ');
}

/** Makes `funcName` one more place where its function's name is written. */
export function renaming(own: ts.LanguageService, scripts: Scripts): Renaming {
  function pairIn(file: string): { name: number; reference: Span } | undefined {
    const outline = scripts.readingOf(file)?.outline;
    const found = outline && entryOf(outline);
    return found?.reference && { name: found.entry.id.start!, reference: found.reference };
  }
  function pairAt(file: string, position: number) {
    const pair = pairIn(file);
    return pair && touches(pair.reference, position) ? pair : undefined;
  }
  return {
    getRenameInfo(file, position, preferences) {
      const pair = pairAt(file, position);
      const info = own.getRenameInfo(file, pair?.name ?? position, preferences);
      return pair && info.canRename ? { ...info, triggerSpan: textSpanOf(pair.reference) } : info;
    },

    findRenameLocations(file, position, inStrings, inComments, given?: ts.UserPreferences | boolean) {
      const pair = pairAt(file, position);
      // From funcName, the function itself is renamed rather than given an alias.
      const preferences = (
        pair ? { providePrefixAndSuffixTextForRename: false } : given
      ) as ts.UserPreferences;
      const found = own.findRenameLocations(file, pair?.name ?? position, inStrings, inComments, preferences);
      if (!found) return undefined;
      const references = [...new Set(found.map(({ fileName }) => fileName))].flatMap((fileName) => {
        const { name, reference } = pairIn(fileName) ?? {};
        const at = (start?: number) =>
          found.find((place) => place.fileName === fileName && place.textSpan.start === start);
        const renamed = at(name);
        if (!reference || !renamed || keepsOuterName(renamed) || at(reference.start)) return [];
        return { fileName, textSpan: textSpanOf(reference) };
      });
      return [...found, ...references];
    },
  };
}
