import { checkSize, DataFault, lineAt, quoted } from './table';

export interface TextRecord {
  /** An empty field is null, unless it is in quotes. */
  fields: (string | null)[];
  line: number;
}

export const isBlank = ({ fields }: TextRecord): boolean => fields.every((field) => field === null);

const QUOTE = 0x22;
const SPACE = 0x20;
const NEWLINE = 0x0a;
const RETURN = 0x0d;
const BYTE_ORDER_MARK = 0xfeff;
const QUOTE_ADVICE = 'Put the whole value in double quotes, and write each quote inside it twice.';

/**
 * Splits text into records, as RFC 4180 does. Beyond that, lines may end in any way, spaces around a field don't count,
 * and a quote inside an unquoted field is text.
 */
export function* recordsOf(text: string, separator: string): Generator<TextRecord, void> {
  const separatorCode = separator.charCodeAt(0);
  const endsField = (at: number): boolean => {
    const code = text.charCodeAt(at);
    return code === separatorCode || code === NEWLINE || code === RETURN || at >= text.length;
  };
  const plainText = new RegExp(`[^\\r\\n\\u${separatorCode.toString(16).padStart(4, '0')}]*`, 'y');
  let at = 0;
  let line = 1;

  /** Reads the quoted field at `at`, unless the quotes turn out to be only a part of its text. */
  function quotedField(): string | undefined {
    let close = text.indexOf('"', at + 1);
    while (close !== -1 && text.charCodeAt(close + 1) === QUOTE) close = text.indexOf('"', close + 2);
    const inner = text.slice(at + 1, close === -1 ? undefined : close);
    let end = close + 1;
    while (text.charCodeAt(end) === SPACE) end++;
    const hasLines = inner.includes('\n') || inner.includes('\r');
    if (close !== -1 && endsField(end)) {
      if (hasLines) line += lineAt(inner, inner.length) - 1;
      at = end;
      return inner.includes('"') ? inner.replaceAll('""', '"') : inner;
    }
    const isPart = close !== -1 && !hasLines && !inner.includes(separator) && !inner.endsWith('\\');
    if (isPart) return undefined;
    const start = quoted(inner.slice(0, 50).split(/[\r\n]/, 1)[0] ?? '');
    throw new DataFault(
      `the quote before ${start} is not closed at the end of its value.`,
      QUOTE_ADVICE,
      line,
    );
  }

  function plainField(): string | null {
    const start = at;
    plainText.lastIndex = start;
    plainText.test(text);
    at = plainText.lastIndex;
    return text.slice(start, at).trim() || null;
  }

  while (at < text.length) {
    const record: TextRecord = { fields: [], line };
    // Each of several files that were joined brings its own.
    while (text.charCodeAt(at) === BYTE_ORDER_MARK) at++;
    do {
      while (text.charCodeAt(at) === SPACE) at++;
      const field = (text.charCodeAt(at) === QUOTE ? quotedField() : undefined) ?? plainField();
      checkSize(1, record.fields.push(field));
    } while (text.charCodeAt(at++) === separatorCode);
    // CRLF, which a second conversion turns into CRCRLF.
    if (text.charCodeAt(at - 1) === RETURN) at += text[at] === '\n' ? 1 : text.startsWith('\r\n', at) ? 2 : 0;
    line++;
    yield record;
  }
}
