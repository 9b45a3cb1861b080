import type ts from 'typescript';
import type { Insertion } from '../../authoring/annotator';

/** A text with insertions, and the way between its offsets and those of the original. */
export class AnnotatedText {
  readonly text: string;

  constructor(
    readonly original: string,
    private readonly insertions: Insertion[],
  ) {
    const pieces = insertions.map(
      ({ at, text }, index) => original.slice(insertions[index - 1]?.at ?? 0, at) + text,
    );
    this.text = pieces.join('') + original.slice(insertions.at(-1)?.at ?? 0);
  }

  /** Where text is inserted at the offset itself, the result stays with the word that it touches. */
  toAnnotated(offset: number): number {
    const endsWord = /[\w$]/.test(this.original[offset - 1] ?? '');
    const before = this.insertions.filter(({ at }) => at < offset || (at === offset && !endsWord));
    return before.reduce((moved, { text }) => moved + text.length, offset);
  }

  /** Undefined for a span that lies wholly in inserted text. */
  toOriginal({ start, length }: ts.TextSpan): ts.TextSpan | undefined {
    const [from, to] = [this.originalOffset(start), this.originalOffset(start + length)];
    return length > 0 && from === to ? undefined : { start: from, length: to - from };
  }

  private originalOffset(offset: number): number {
    let added = 0;
    for (const { at, text } of this.insertions) {
      if (offset <= at + added) break;
      if (offset <= at + added + text.length) return at;
      added += text.length;
    }
    return offset - added;
  }
}

/** Carries insertions over an edit. Undefined where the edit swallowed one of them. */
export function carriedOver(insertions: Insertion[], before: string, after: string): Insertion[] | undefined {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  if (insertions.some(({ at }) => head < at && at < before.length - tail)) return undefined;
  const growth = after.length - before.length;
  return insertions.map(({ at, text }) => ({ at: at <= head ? at : at + growth, text }));
}
