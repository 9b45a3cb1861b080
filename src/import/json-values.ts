import { DataFault, IMPORT_LIMITS, lineAt, quoted, tooLarge } from './table';

/** A number that a double would change, as the file spells it. */
export class LongNumber {
  constructor(readonly digits: string) {}
}

/** Keeps the order of its keys, numeric ones too, and gives none of them a special meaning. */
export class JsonObject {
  constructor(
    readonly keys: string[],
    readonly values: Json[],
  ) {}
}

export type Json = null | boolean | number | string | LongNumber | JsonObject | Json[];

export function jsonText(value: Json): string {
  if (value instanceof LongNumber) return value.digits;
  if (Array.isArray(value)) return `[${value.map(jsonText).join(',')}]`;
  if (!(value instanceof JsonObject)) return JSON.stringify(value);
  return `{${value.values.map((member, i) => `${JSON.stringify(value.keys[i])}:${jsonText(member)}`).join(',')}}`;
}

/** Python writes the last three, which SQL knows as NULL. */
const WORDS = new Map(
  Object.entries({ true: true, false: false, null: null, NaN: null, Infinity: null, '-Infinity': null }),
);
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?$/;

/**
 * Reads one value after another, with comments and trailing commas. JSON.parse would round 64-bit integers, reorder
 * numeric keys, and block until it is done.
 */
export class JsonReader {
  private at = 0;
  /** Records mostly share their keys, and then share one list of them. */
  private readonly lastKeys: string[][] = [];
  private readonly gap = /\s+|\/\/.*|\/\*[^]*?\*\//y;
  private readonly word = /[-+.\w]+/y;

  constructor(private readonly text: string) {}

  all(): Json[] {
    const values: Json[] = [];
    while (this.peek()) {
      values.push(this.value(0));
      this.take(',');
    }
    return values;
  }

  private value(depth: number): Json {
    if (depth > IMPORT_LIMITS.nesting) throw tooLarge(`${IMPORT_LIMITS.nesting} levels of nesting`);
    const close = this.take('{') ? '}' : this.take('[') ? ']' : undefined;
    if (!close) return this.scalar();
    const keys: string[] = [];
    const values: Json[] = [];
    while (!this.take(close)) {
      if (close === '}') keys.push(this.key());
      const next = this.peek();
      const isScalar = close === '}' && next !== '{' && next !== '[';
      values.push(isScalar ? this.scalar() : this.value(depth + 1));
      if (!this.take(',') && this.peek() !== close) throw this.fault(`a comma or ${close}`);
    }
    if (close === ']') return values;
    const last = this.lastKeys[depth];
    const shared = last?.length === keys.length && last.every((key, i) => key === keys[i]) ? last : keys;
    return new JsonObject((this.lastKeys[depth] = shared), values.slice());
  }

  private key(): string {
    if (this.peek() !== '"') throw this.fault('a name in straight double quotes');
    const key = this.string();
    if (!this.take(':')) throw this.fault('a colon');
    return key;
  }

  private scalar(): Json {
    if (this.peek() === '"') return this.string();
    this.word.lastIndex = this.at;
    const word = this.word.exec(this.text)?.[0] ?? '';
    const isNumber = NUMBER.test(word);
    if (!isNumber && !WORDS.has(word)) throw this.fault('a value, such as text in straight double quotes,');
    this.at += word.length;
    if (!isNumber) return WORDS.get(word) ?? null;
    return Math.abs(Number(word)) > Number.MAX_SAFE_INTEGER ? new LongNumber(word) : Number(word);
  }

  private string(): string {
    const { text, at } = this;
    let isPlain = true;
    for (let end = at + 1; end < text.length && text[end] !== '\n'; end++) {
      if (text[end] === '\\') {
        isPlain = false;
        end++;
      } else if (text[end] === '"') {
        const string = isPlain ? text.slice(at + 1, end) : this.unescaped(text.slice(at, end + 1));
        this.at = end + 1;
        return string;
      }
    }
    throw this.fault('text that ends with a quote on the same line');
  }

  private unescaped(literal: string): string {
    try {
      return JSON.parse(literal) as string;
    } catch {
      throw this.fault('text in which each backslash is doubled');
    }
  }

  /** The next character that counts, or nothing at the end. */
  private peek(): string {
    for (;;) {
      const code = this.text.charCodeAt(this.at);
      if (code > 0x20 && code < 0x7f && code !== 0x2f) break;
      this.gap.lastIndex = this.at;
      if (!this.gap.test(this.text)) break;
      this.at = this.gap.lastIndex;
    }
    return this.text.charAt(this.at);
  }

  private take(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  private fault(expected: string): DataFault {
    const found = this.text.slice(this.at, this.at + 50).split('\n', 1)[0];
    const line = lineAt(this.text, Math.min(this.at, this.text.trimEnd().length));
    return found
      ? new DataFault(`${expected} is expected at ${quoted(found)}.`, 'Correct the JSON there.', line)
      : new DataFault('the JSON ends too early.', 'The file is cut off: save or download it again.', line);
  }
}
