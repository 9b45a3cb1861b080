// Places in a JSON value, written as `data.items[0].id`. `*` is every key or index, and `$` the whole value.
import type { Steps } from '../base/json';
import { pointerKeys } from '../base/json-pointer';

export type { Steps };

const PLAIN_KEY = /^(?![$/])[^\s.[\]*"]+$/;
const STEP = /(?:^|\.)([^.[\]]+)|\[(\d+|\*)\]|\[("(?:[^"\\]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*")\]/gy;
const ANY = Symbol('any key');

export type Pattern = readonly (string | typeof ANY)[];

export function pathText(steps: Steps): string {
  const parts = steps.map((step) => {
    if (typeof step === 'number') return `[${step}]`;
    return PLAIN_KEY.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  });
  return parts.join('').replace(/^\./, '') || '$';
}

/** Also reads a JSON Pointer. Undefined where the text is no path. */
export function parsePath(text: string): Pattern | undefined {
  const keyOrAny = (key: string) => (key === '*' ? ANY : key);
  if (text === '' || [...text].some((character) => character < ' ')) return undefined;
  if (text.startsWith('/')) return pointerKeys(text).map(keyOrAny);
  const rest = text.replace(/^\$(?=$|[.[])/, '');
  const steps = [...rest.matchAll(STEP)];
  if (steps.map(([whole]) => whole).join('') !== rest) return undefined;
  return steps.map(([, key, index, quoted]) =>
    quoted ? (JSON.parse(quoted) as string) : keyOrAny(key ?? index!),
  );
}

/** Whether the place is one that a pattern names, or lies within one. */
export function isCovered(steps: Steps, patterns: readonly Pattern[]): boolean {
  return patterns.some(
    (pattern) =>
      pattern.length <= steps.length && pattern.every((step, at) => step === ANY || step === `${steps[at]}`),
  );
}
