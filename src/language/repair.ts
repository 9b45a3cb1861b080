// Reads text that does not parse yet, for the checker, completion and the TypeScript plugin.
import type { Span } from '../authoring/findings';
import { lineEndAt, lineStartAt } from '../authoring/lines';
import type { SourceLocation } from '../base/errors';
import { parseScripts, readSource, type Reading } from '../formats/read';

const TOKEN = /^(?:[\p{ID_Continue}$]+|(["'`]).*?(?:\1|$)|.)/u;
/** A line's comments and strings; one that is still open runs to the line's end. */
const QUOTED = /\/\/.*|\/\*.*?(?:\*\/|$)|(['"`])((?:\\.|(?!\1).)*)(\1)?/g;
const DANGLING_DOT = /(?<=[\w$)\]])\??\.(?=\s*[)\]},;])/g;
const CLOSERS: Readonly<Record<string, string>> = { '{': '}', '[': ']', '(': ')' };
/** What comes before the `{` of a function's body or another block, as opposed to an object's. */
const BLOCK_HEAD = /(?:\)(?:\s*:[^(){};=]+)?|=>|\b(?:else|try|finally|do))\s*$/;
const MAX_LINES_BACK = 2;
const MAX_BROKEN_BLOCKS = 3;

/** A reading of the text with these spans blanked out, which keeps every other offset. */
export interface Repaired extends Reading {
  blanked: Span[];
}

function lineAround(text: string, offset: number): Span {
  return { start: lineStartAt(text, offset), end: lineEndAt(text, offset) };
}

function spaces(text: string): string {
  return ' '.repeat(text.length);
}

function blank(text: string, { start, end }: Span): string {
  return text.slice(0, start) + spaces(text.slice(start, end)) + text.slice(end);
}

/** The token that the parser stopped at; at the end of a line or of the file, the character before. */
export function spanOfSyntaxError(text: string, location: SourceLocation | undefined): Span {
  // As the parser counts lines.
  const breaks = /\r\n?|[\n\u2028\u2029]/g;
  let lineStart = 0;
  for (let line = 1; line < (location?.line ?? 1) && breaks.test(text); line++) lineStart = breaks.lastIndex;
  const start = Math.min(text.length, lineStart + (location?.column ?? 1) - 1);
  const token = TOKEN.exec(text.slice(start, lineEndAt(text, start)))?.[0];
  if (token) return { start, end: start + token.length };
  const before = text.slice(0, start).trimEnd();
  return { start: before.length - ([...before.slice(-2)].at(-1)?.length ?? 0), end: before.length };
}

/** What may have caused an error at `offset`: a dot before it, its line, or one of the lines before. */
function suspectsAt(text: string, offset: number): Span[] {
  const before = text.slice(0, offset).trimEnd();
  const spans = before.endsWith('.') ? [{ start: before.length - 1, end: before.length }] : [];
  for (let at = offset, back = 0; back <= MAX_LINES_BACK; back++) {
    const line = lineAround(text, at);
    spans.push(line);
    at = text.slice(0, line.start).trimEnd().length;
  }
  return spans;
}

/** The inside of the outermost block around `offset`, which is usually a function's body. */
function blockAround(text: string, offset: number): Span | undefined {
  const code = text.replace(/\/\*[^]*?\*\//g, spaces).replace(QUOTED, spaces);
  const opened: number[] = [];
  let block: Span | undefined;
  for (const { 0: brace, index } of code.matchAll(/[{}]/g)) {
    if (brace === '{') opened.push(index);
    const start = brace === '}' ? opened.pop() : undefined;
    if (start === undefined || start >= offset || index < offset) continue;
    if (BLOCK_HEAD.test(code.slice(Math.max(0, start - 200), start)))
      block = { start: start + 1, end: index };
  }
  return block;
}

/** Blanks as little as it can: one suspect, or else the whole block, after which it goes on to the next error. */
export function repair({ file, text, error }: Reading, blanked: Span[] = []): Repaired | undefined {
  if (!error?.location || blanked.length > MAX_BROKEN_BLOCKS) return undefined;
  const offset = spanOfSyntaxError(text, error.location).start;
  const without = (span: Span) => ({ ...readSource(file, blank(text, span)), blanked: [...blanked, span] });
  for (const suspect of suspectsAt(text, offset)) {
    const repaired = without(suspect);
    if (repaired.outlines.length > 0) return repaired;
  }
  const block = blockAround(text, offset);
  const repaired = block && without(block);
  return repaired && (repaired.outlines.length > 0 ? repaired : repair(repaired, repaired.blanked));
}

/** Stands, as a string, in the place of what is being typed. */
export const CURSOR = '\u2038cursor';

/** The word or string at the cursor. A string's span leaves out its quotes. */
export interface Token extends Span {
  quote?: string;
  /** False for a string without its closing quote. */
  closed: boolean;
}

/** Undefined inside a comment. */
export function tokenAt(text: string, offset: number): Token | undefined {
  const line = lineAround(text, offset);
  const wordEnd = offset + text.slice(offset).search(/[^\w$-]|$/);
  for (const match of text.slice(line.start, line.end).matchAll(QUOTED)) {
    const [whole, quote, contents = '', closing] = match;
    const start = line.start + match.index + 1;
    const end = quote ? start + contents.length : start + whole.length - (whole.endsWith('*/') ? 2 : 1);
    if (offset < start || offset > end) continue;
    return quote ? { start, end: closing ? end : wordEnd, quote, closed: !!closing } : undefined;
  }
  let start = offset;
  while (/[\w$]/.test(text[start - 1] ?? '')) start--;
  return { start, end: wordEnd, closed: true };
}

/** What closes the brackets that a line leaves open. */
function closersFor(line: string): string {
  const open: string[] = [];
  for (const character of line.replace(QUOTED, '')) {
    if (character in CLOSERS) open.push(CLOSERS[character]!);
    else if (character === open.at(-1)) open.pop();
  }
  return open.reverse().join('');
}

/** Reads the text with CURSOR for the token, and with the punctuation that has yet to be typed after it. */
export function repairAtCursor(file: string, typed: string, token: Token): Reading | undefined {
  const text = typed.replace(DANGLING_DOT, spaces);
  const start = token.start - (token.quote ? 1 : 0);
  const end = token.end + (token.quote && token.closed ? 1 : 0);
  const line = lineAround(text, start);
  const closers = closersFor(text.slice(line.start, start) + text.slice(end, line.end));
  const cursor = `'${CURSOR}'`;
  const fills = [cursor, `${cursor}:0`].flatMap((fill) => [
    fill,
    `${fill},`,
    `,${fill},`,
    ...(closers ? [`${fill}${closers},`] : []),
  ]);
  for (const fill of fills) {
    const reading = parseScripts(file, text.slice(0, start) + fill + text.slice(end));
    if (!reading.error) return reading;
  }
  return undefined;
}
