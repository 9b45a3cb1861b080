import { checkSize, DataFault, quoted } from './table';

export interface TextRecord {
  /** An empty field is null. */
  fields: (string | null)[];
  line: number;
}

export const isBlank = ({ fields }: TextRecord): boolean => fields.every((field) => field === null);

const QUOTE = 0x22;
const SPACE = 0x20;
const NEWLINE = 0x0a;
const QUOTE_ADVICE = 'Put the whole value in double quotes, and write each quote inside it twice.';

/**
 * Splits text whose lines end in `\n` into records, as RFC 4180 does. Beyond that, spaces around a field don't count,
 * and a quote inside an unquoted field is text.
 */
export function* recordsOf(text: string, separator: string): Generator<TextRecord, void> {
  const separatorCode = separator.charCodeAt(0);
  const endsField = (at: number): boolean => {
    const code = text.charCodeAt(at);
    return code === separatorCode || code === NEWLINE || at >= text.length;
  };
  let at = 0;
  let line = 1;

  /** Reads the quoted field at `at`, unless the quotes turn out to be only a part of its text. */
  function quotedField(): string | undefined {
    let close = text.indexOf('"', at + 1);
    while (close !== -1 && text.charCodeAt(close + 1) === QUOTE) close = text.indexOf('"', close + 2);
    const inner = text.slice(at + 1, close === -1 ? undefined : close);
    let end = close + 1;
    while (text.charCodeAt(end) === SPACE) end++;
    if (close !== -1 && endsField(end)) {
      for (let i = inner.indexOf('\n'); i !== -1; i = inner.indexOf('\n', i + 1)) line++;
      at = end;
      return inner.includes('"') ? inner.replaceAll('""', '"') : inner;
    }
    const isPart =
      close !== -1 && !inner.includes('\n') && !inner.includes(separator) && !inner.endsWith('\\');
    if (isPart) return undefined;
    const start = quoted(inner.slice(0, 50).split('\n', 1)[0] ?? '');
    throw new DataFault(
      `the quote before ${start} is not closed at the end of its value.`,
      QUOTE_ADVICE,
      line,
    );
  }

  function plainField(): string {
    const start = at;
    while (!endsField(at)) at++;
    return text.slice(start, at).trim();
  }

  while (at < text.length) {
    const record: TextRecord = { fields: [], line };
    do {
      while (text.charCodeAt(at) === SPACE) at++;
      const field = (text.charCodeAt(at) === QUOTE ? quotedField() : undefined) ?? plainField();
      checkSize(1, record.fields.push(field || null));
    } while (text.charCodeAt(at++) === separatorCode);
    line++;
    yield record;
  }
}
