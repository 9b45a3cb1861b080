import type { Range, Span } from './findings';

/** Lines as an editor counts them: unlike JavaScript, it does not end one at U+2028. */
export const LINE_BREAK = /\r\n?|\n/g;

export function lineStartAt(text: string, offset: number): number {
  const before = text.slice(0, offset);
  const start = before.lastIndexOf('\n') + 1;
  return before.includes('\r', start) ? before.lastIndexOf('\r') + 1 : start;
}

export function lineEndAt(text: string, offset: number): number {
  let end = offset;
  while (end < text.length && text[end] !== '\n' && text[end] !== '\r') end++;
  return end;
}

export function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStartAt(text, offset), offset))![0];
}

/** Turns offsets into lines and columns. */
export class Lines {
  private readonly starts = [0];

  constructor(text: string) {
    for (const match of text.matchAll(LINE_BREAK)) this.starts.push(match.index + match[0].length);
  }

  lineOf(offset: number): number {
    let [low, high] = [0, this.starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.starts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  rangeOf({ start, end }: Span): Range {
    const [line, endLine] = [this.lineOf(start), this.lineOf(end)];
    return {
      line,
      column: start - this.starts[line - 1]! + 1,
      endLine,
      endColumn: end - this.starts[endLine - 1]! + 1,
    };
  }
}
