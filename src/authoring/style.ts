const PLAIN_NAME = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;
const RESERVED = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval export extends
  false finally for function if implements import in instanceof interface let new null package private protected
  public return static super switch this throw true try typeof var void while with yield`.split(/\s+/),
);
const SAMPLE_LENGTH = 20_000;

export function isPlainName(name: string): boolean {
  return PLAIN_NAME.test(name);
}

export function isVariableName(name: string): boolean {
  return isPlainName(name) && !RESERVED.has(name);
}

export function quoted(text: string, quote: string): string {
  const escaped = JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"').replaceAll(quote, `\\${quote}`);
  return quote + (quote === '`' ? escaped.replaceAll('${', '\\${') : escaped) + quote;
}

/** How a file is written. */
export interface Style {
  quote: string;
  /** One level. */
  indent: string;
  lineEnd: string;
  semicolon: string;
}

export function styleOf(text: string): Style {
  const sample = text.slice(0, SAMPLE_LENGTH);
  const count = (pattern: RegExp) => sample.match(pattern)?.length ?? 0;
  return {
    quote: count(/[:(,=[] ?"/g) > count(/[:(,=[] ?'/g) ? '"' : "'",
    // The first line that follows an opening brace at the margin.
    indent: /^\S.*\{\r?\n([ \t]+)[^\s*]/m.exec(sample)?.[1] ?? /^([ \t]+)[^\s*]/m.exec(sample)?.[1] ?? '  ',
    lineEnd: /\r\n?|\n/.exec(text)?.[0] ?? '\n',
    semicolon: /;\s*$/m.test(sample) ? ';' : '',
  };
}
