import type { SourceLocation } from '../base/errors';
import { readSource, type Reading } from '../formats/read';
import type { Span } from '../authoring/findings';
import { lineEndAt, lineStartAt } from '../authoring/lines';

const TOKEN = /^(?:[\p{ID_Continue}$]+|(["'`]).*?(?:\1|$)|.)/u;
const MAX_LINES_BACK = 2;

/** The token that the parser stopped at; at the end of a line or of the file, the character before. */
export function spanOfSyntaxError(text: string, location: SourceLocation | undefined): Span {
  const breaks = /\r\n?|[\n\u2028\u2029]/g;
  let lineStart = 0;
  for (let line = 1; line < (location?.line ?? 1) && breaks.test(text); line++) lineStart = breaks.lastIndex;
  const start = Math.min(text.length, lineStart + (location?.column ?? 1) - 1);
  const token = TOKEN.exec(text.slice(start, lineEndAt(text, start)))?.[0];
  if (token) return { start, end: start + token.length };
  const before = text.slice(0, start).trimEnd();
  return { start: before.length - ([...before.slice(-2)].at(-1)?.length ?? 0), end: before.length };
}

function suspectsAt(text: string, offset: number): Span[] {
  const before = text.slice(0, offset).trimEnd();
  const spans = before.endsWith('.') ? [{ start: before.length - 1, end: before.length }] : [];
  for (let at = offset, back = 0; back <= MAX_LINES_BACK; back++) {
    const start = lineStartAt(text, at);
    spans.push({ start, end: lineEndAt(text, at) });
    at = text.slice(0, start).trimEnd().length;
  }
  return spans;
}

/** Reads half-typed text with the line at fault blanked out, which keeps every other offset. */
export function repair(
  { file, text }: Reading,
  error: Span,
): { reading: Reading; blanked: Span } | undefined {
  for (const blanked of suspectsAt(text, error.start)) {
    const { start, end } = blanked;
    const reading = readSource(file, text.slice(0, start) + ' '.repeat(end - start) + text.slice(end));
    if (reading.outline) return { reading, blanked };
  }
  return undefined;
}
