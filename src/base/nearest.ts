import { distance } from 'fastest-levenshtein';

/** The candidate that `word` most likely misspells, if any is close enough to suggest. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const wanted = word.toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(wanted, candidate.toLowerCase());
    if (edits < bestDistance && edits < Math.max(word.length, candidate.length)) {
      [best, bestDistance] = [candidate, edits];
    }
  }
  return best;
}
