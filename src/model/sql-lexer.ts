import type { StatementRange } from './sql';

export interface Token {
  /** A `name` is quoted, a `word` is bare. */
  kind: 'word' | 'name' | 'string' | 'symbol' | 'comment';
  /** A word in lower case, or a symbol. Empty for a comment and for anything in quotes. */
  key: string;
  start: number;
  end: number;
  /** How many parentheses are open around it. */
  depth: number;
  /** Text typed at its end would be part of it: a line comment, or something whose closer is missing. */
  isOpen?: boolean;
}

export interface Statement extends StatementRange {
  /** Without the closing semicolon. */
  tokens: Token[];
}

const LEXEME = /([ \t\r\n\f\ufeff]+)|(--[^\n]*)|([\w$\u0080-\uffff]+)|\/\*|[^]/y;
const QUOTES: Record<string, { closer: string; kind: Token['kind'] }> = {
  "'": { closer: "'", kind: 'string' },
  '"': { closer: '"', kind: 'name' },
  '`': { closer: '`', kind: 'name' },
  '[': { closer: ']', kind: 'name' },
  '/*': { closer: '*/', kind: 'comment' },
};
const VERBS = ['select', 'values', 'insert', 'replace', 'update', 'delete'];

function endOfQuoted(text: string, opener: string, from: number): number | undefined {
  const { closer } = QUOTES[opener]!;
  for (let at = text.indexOf(closer, from); at >= 0; at = text.indexOf(closer, at + 2)) {
    if (opener !== closer || text[at + 1] !== closer) return at + closer.length;
  }
  return undefined;
}

/** With `editing`, comments are tokens too, and the quote of a name that is not closed yet is a symbol. */
export function* tokensOf(text: string, editing = false): Generator<Token> {
  let depth = 0;
  for (let start = 0, end: number; start < text.length; start = end) {
    LEXEME.lastIndex = start;
    const [lexeme, blank, comment, word] = LEXEME.exec(text)!;
    end = start + lexeme.length;
    if (blank) continue;
    if (word) {
      yield { kind: 'word', key: word.toLowerCase(), start, end, depth };
      continue;
    }
    const kind = comment ? 'comment' : QUOTES[lexeme]?.kind;
    const closedAt = kind && !comment ? endOfQuoted(text, lexeme, end) : undefined;
    if (kind && !(editing && kind === 'name' && !closedAt)) {
      if (!comment) end = closedAt ?? text.length;
      if (editing || kind !== 'comment') yield { kind, key: '', start, end, depth, isOpen: !closedAt };
    } else {
      if (lexeme === ')') depth--;
      if (lexeme === ';') depth = 0;
      yield { kind: 'symbol', key: lexeme, start, end, depth };
      if (lexeme === '(') depth++;
    }
  }
}

/** The body of a trigger holds semicolons of its own, and ends only at `; end`. */
function isUnfinishedTrigger(tokens: Token[]): boolean {
  const opening = tokens.slice(0, 6).map(({ key }) => key);
  const isTrigger = /^(explain (query plan )?)?create (temp |temporary )?trigger /.test(
    `${opening.join(' ')} `,
  );
  return isTrigger && !(tokens.at(-1)?.key === 'end' && tokens.at(-2)?.key === ';');
}

/** The statements of a text, cut where SQLite would cut them, whether or not they are correct. */
export function* statementsOf(text: string): Generator<Statement> {
  let [line, counted] = [1, 0];
  const statement = (tokens: Token[]): Statement => {
    const { start } = tokens[0]!;
    for (; counted < start; counted++) if (text[counted] === '\n') line++;
    return { tokens, start, end: tokens.at(-1)!.end, line };
  };
  let tokens: Token[] = [];
  for (const token of tokensOf(text)) {
    if (token.key !== ';' || isUnfinishedTrigger(tokens)) tokens.push(token);
    else if (tokens.length > 0) {
      yield statement(tokens);
      tokens = [];
    }
  }
  if (tokens.length > 0) yield statement(tokens);
}

/** The keyword that says what a statement does: its first, or the one after a `with` clause. */
export function verbOf({ tokens }: Statement): Token {
  const first = tokens[0]!;
  if (first.key !== 'with') return first;
  const isVerb = ({ key, depth }: Token, at: number) =>
    depth === 0 && tokens[at - 1]?.key === ')' && VERBS.includes(key);
  return tokens.find(isVerb) ?? first;
}

/** What a word, name or string of `text` stands for. */
export function unquoted(text: string, { kind, start, end }: Token): string {
  if (kind === 'word' || kind === 'symbol') return text.slice(start, end);
  const quote = text[start]!;
  const inner = text.slice(start + 1, end - 1);
  return quote === '[' ? inner : inner.replaceAll(quote + quote, quote);
}

/** The names, in lower case, that stand before a parenthesis. Every function that the text calls is among them. */
export function calledNames(text: string): Set<string> {
  const names = new Set<string>();
  let before: Token | undefined;
  for (const token of tokensOf(text)) {
    if (token.key === '(' && before && before.kind !== 'symbol')
      names.add(unquoted(text, before).toLowerCase());
    before = token;
  }
  return names;
}

export function onlyReads(text: string): boolean {
  for (const statement of statementsOf(text)) {
    if (!['select', 'values', 'explain'].includes(verbOf(statement).key)) return false;
  }
  return true;
}
