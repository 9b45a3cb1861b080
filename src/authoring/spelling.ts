import { distance } from 'fastest-levenshtein';
import { nearest } from '../base/nearest';

const SHORT = 5;

function lettersOf(word: string): string {
  return [...word].sort().join('');
}

/** Stricter than `nearest`, for places where an unknown word is legal and only a typo is worth a warning. */
export function misspelt(word: string, candidates: Iterable<string>): string | undefined {
  const meant = nearest(word, candidates);
  if (!meant) return undefined;
  const [given, wanted] = [word.toLowerCase(), meant.toLowerCase()];
  if (lettersOf(given) === lettersOf(wanted)) return meant;
  const allowed = wanted.length < SHORT - 1 ? 0 : Math.min(given.length, wanted.length) <= SHORT ? 1 : 2;
  return distance(given, wanted) <= allowed ? meant : undefined;
}

export function didYouMean(meant: string | undefined, otherwise = ''): string {
  return meant ? ` Did you mean "${meant}"?` : otherwise && ` ${otherwise}`;
}
