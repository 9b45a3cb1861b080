import { DEFAULT_KIND, KINDS, type Kind } from '../../kinds';
import { META_TYPES, UNSUPPORTED_TYPES } from './metadata';

const TYPE_FIELD = `\\btype["']?\\s*:\\s*["']`;
// The name comes first, as it is much quicker to look for than the words before it.
const META_DEFINITION = /meta\b(?<=\b(?:const|let|var|as)\s+meta|\bexports\.meta)/;
const MAY_EXPORT_META = /\bexport(?:s\b|\s+(?:const|let|var)\s+meta\b|\s*(?:[{=]|default\b))/;
const META_CONTENT = new RegExp(
  `\\b(?:funcName|componentName)\\b|\\b(?:${[...META_TYPES, ...UNSUPPORTED_TYPES].join('|')})["']?\\s*:`,
);
// At the start of a line, so that code which only quotes a script is not taken for one.
const META_AT_TOP = /(?:^|\*\/ *)(?:export\s+)?const\s+meta\b/m;
const MADE_META = /^export const meta\b[^=\n]*=\s*(?:await )?(?!async\b|function\b)[\w$.]+[(<]/m;

function namesType(text: string, types: readonly string[]): boolean {
  return new RegExp(`${TYPE_FIELD}(?:${types.join('|')})["']`).test(text);
}

export function hasMadeMeta(text: string): boolean {
  return MADE_META.test(text);
}

export function mayMatch(_file: string, text: string): boolean {
  return (
    META_DEFINITION.test(text) &&
    // A function's own variable named meta is no reason to parse its file.
    (MAY_EXPORT_META.test(text) || META_AT_TOP.test(text)) &&
    (META_CONTENT.test(text) || hasMadeMeta(text))
  );
}

export function guessKind(_file: string, text: string): Kind | undefined {
  const isUnsupported = /\bcomponentName\b/.test(text) || namesType(text, UNSUPPORTED_TYPES);
  if (!META_AT_TOP.test(text) || !/\bfuncName\b/.test(text) || isUnsupported) return undefined;
  return KINDS.findLast(({ types }) => namesType(text, types)) ?? DEFAULT_KIND;
}
