import type { Outline } from '../../formats/read';
import { tryOutline, type Span } from './parts';

/** Stands, as a string, in the place of what is being typed. */
export const CURSOR = '\u2038cursor';

/** The word or string at the cursor. A string's span leaves out its quotes. */
export interface Token extends Span {
  quote?: string;
  /** False for a string without its closing quote. */
  closed: boolean;
}

/** A line's comments and strings; one that is still open runs to the line's end. */
const QUOTED = /\/\/.*|\/\*.*?(?:\*\/|$)|(['"`])((?:\\.|(?!\1).)*)(\1)?/g;
const DANGLING_DOT = /(?<=[\w$)\]])\??\.(?=\s*[)\]},;])/g;
const CLOSERS: Readonly<Record<string, string>> = { '{': '}', '[': ']', '(': ')' };

function lineAt(text: string, offset: number): Span {
  const start = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  return { start, end: offset + text.slice(offset).search(/[\r\n]|$/) };
}

/** Undefined inside a comment. */
export function tokenAt(text: string, offset: number): Token | undefined {
  const line = lineAt(text, offset);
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

/** Reads half-typed text, with CURSOR for the token, and the punctuation that has yet to be typed. */
export function outlineAround(file: string, typed: string, token: Token): Outline | undefined {
  const text = typed.replace(DANGLING_DOT, (dot) => ' '.repeat(dot.length));
  const start = token.start - (token.quote ? 1 : 0);
  const end = token.end + (token.quote && token.closed ? 1 : 0);
  const line = lineAt(text, start);
  const closers = closersFor(text.slice(line.start, start) + text.slice(end, line.end));
  const cursor = `'${CURSOR}'`;
  const fills = [cursor, `${cursor}:0`].flatMap((fill) => [
    fill,
    `${fill},`,
    `,${fill},`,
    ...(closers ? [`${fill}${closers},`] : []),
  ]);
  for (const fill of fills) {
    const parsed = tryOutline(file, text.slice(0, start) + fill + text.slice(end));
    if (parsed) return parsed.outline;
  }
  return undefined;
}
